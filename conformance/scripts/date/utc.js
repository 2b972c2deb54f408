// Nothing here depends on the time zone.
for (const time of [0, -1, 951782400000, -62198755200000, 8.64e15, -8.64e15]) {
  const date = new Date(time);
  console.log(date.toISOString(), date.toUTCString(), date.getUTCDay(), Date.parse(date.toISOString()) === time);
}
for (const text of [
  "2024", "2024-02-30", "2024-03-05T24:00Z", "2024-03-05T10:00:00.1234+0530", "2024-03-05 10:00 +01:00",
  "Tue, 5 Mar 2024 10:00:00 GMT", "5 March 2024 1:02 pm PST", "3/5/99 UTC", "2024/3/5 10:00 GMT-8", "March 5 GMT",
  "2024-13-01", "2024-03-05T10Z", "10:00 GMT", "not a date",
]) console.log(text, Date.parse(text));

const date = new Date(NaN);
console.log(String(date), date.setUTCMonth(1), date.toJSON(), date.setUTCFullYear(2000, 13, -1), date);
console.log(Date.UTC(99), Date.UTC(), Date.UTC(2000, 0, 1, 0, 0, 0, 0.9), new Date(8.64e15 + 1).getTime());
const local = new Date(2021, 6, 4, 12, 30);
console.log(local.getHours(), local.toDateString(), Date.parse(local.toString()) === +local, local.toLocaleString());
