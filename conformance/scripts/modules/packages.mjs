import "./parts/quick.mjs";
import { describe, passedOn, legacy } from "./parts/uses-packages.mjs";
console.log(describe(), passedOn, legacy.optional, legacy.settings.name, legacy.dual, legacy.cycle);
