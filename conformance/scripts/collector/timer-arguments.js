// The arguments of a timer stay right, however many they are, when a collection comes as they are passed.
let round = 0, wrong = 0, sent;

function check(...received) {
  wrong += received.filter((each) => each !== sent).length;
  if (++round < 6) setTimeout(send);
  else console.log(`${wrong} wrong of ${received.length}`);
}

function send() {
  sent = { round };
  setTimeout(check, 1, ...new Array(100 * round).fill(sent));
}

send();
