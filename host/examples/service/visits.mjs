import { get, set } from "host:store";

/** @param {{ page: string }} visit */
export async function handle({ page }) {
  const visits = Number(await get(page)) + 1;
  await set(page, String(visits));
  return { page, visits };
}
