await 0;
throw new Error("failed late");
