// Doubles in objects, and small methods.
class Particle {
  /** @param {number} seed */
  constructor(seed) {
    this.x = Math.sin(seed);
    this.y = Math.cos(3 * seed);
    this.dx = this.dy = 0;
  }
  /** @param {Particle} other */
  pull(other) {
    const x = other.x - this.x, y = other.y - this.y;
    const strength = 1e-4 / Math.sqrt(x * x + y * y + 0.01);
    this.dx += x * strength;
    this.dy += y * strength;
  }
  move() {
    this.x += this.dx;
    this.y += this.dy;
  }
}

function run() {
  const particles = Array.from({ length: 24 }, (_, seed) => new Particle(seed));
  for (let step = 0; step < 20; step++) {
    for (const particle of particles) for (const other of particles) particle.pull(other);
    for (const particle of particles) particle.move();
  }
  return Math.round(1e6 * particles[0].x);
}
