import "./parts/after-slow.mjs";
import "./parts/quick.mjs";
console.log("entry");

const failures = await Promise.allSettled([import("./parts/failing.mjs"), import("./parts/failing.mjs")]);
console.log(failures[0].reason.message, failures[0].reason === failures[1].reason);
await import("./parts/bad-import.mjs").catch((error) => console.log(error.name, error.message));
await import("./parts/absent.mjs").catch((error) => console.log(error.code));
