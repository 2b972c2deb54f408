import { absent } from "./quick.mjs";
