import dual from "dual";
import legacy, { twice } from "legacy";
import * as namespace from "legacy";
export * from "legacy";
export { legacy };
export const describe = () => [dual, twice(4), namespace.twice === twice, namespace.default === legacy].join();
