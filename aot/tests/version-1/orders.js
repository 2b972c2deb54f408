// The source of the version 1 artifact and profile. Do not edit it, or write those files again.
function Order(quantity, unitPrice) {
  this.quantity = quantity;
  this.unitPrice = unitPrice;
}

function price(order) {
  return Math.round(order.quantity * order.unitPrice);
}

const discount = new Function("total", "return total > 100 ? total - 10 : total");
const totals = [];
for (let i = 0; i < 1000; i++) totals[i % 4] = discount(price(new Order(i, 0.25)));
console.log(totals.join(" "));
