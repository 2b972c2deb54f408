function dive() { try { dive(); } finally { dive(); } }
dive();
