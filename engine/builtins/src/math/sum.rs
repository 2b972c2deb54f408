//! A sum of doubles that is rounded only once.

/// Enough 32-bit places for every finite double, counted in the smallest one, and for carries.
const PLACES: usize = 68;
/// The power of two of the smallest double.
const LEAST_EXPONENT: i32 = -1074;

pub struct ExactSum {
    /// Signed, and wide enough that carries can wait for [`Self::carry`].
    places: [i128; PLACES],
    /// The ordinary sum of the addends that are zero or not finite, which starts as -0.
    special: f64,
}

impl ExactSum {
    pub fn new() -> Self {
        Self { places: [0; PLACES], special: -0.0 }
    }

    pub fn add(&mut self, addend: f64) {
        if addend == 0.0 || !addend.is_finite() {
            self.special += addend;
            return;
        }
        self.special += 0.0;
        let bits = addend.abs().to_bits();
        let shift = (bits >> 52).saturating_sub(1);
        let mantissa = i128::from(bits - (shift << 52)) << (shift % 32);
        self.places[shift as usize / 32] += if addend < 0.0 { -mantissa } else { mantissa };
        // 2⁴² addends would be needed to overflow a place, unless it is spilled like this.
        self.spill(shift as usize / 32);
    }

    fn spill(&mut self, index: usize) {
        self.places[index + 1] += self.places[index] >> 32;
        self.places[index] &= i128::from(u32::MAX);
    }

    /// Leaves 32 bits in each place but the last, which has the sign.
    fn carry(&mut self) {
        (0..PLACES - 1).for_each(|index| self.spill(index));
    }

    pub fn rounded(mut self) -> f64 {
        self.carry();
        let negative = self.places[PLACES - 1] < 0;
        if negative {
            self.places = self.places.map(|place| -place);
            self.carry();
        }
        let Some(top) = self.places.iter().rposition(|&place| place != 0) else {
            return self.special;
        };
        // Three places hold more than a mantissa; one more bit stands for everything below them.
        let (below, leading) = self.places[..=top].split_at(top.saturating_sub(2));
        let head = leading.iter().rev().fold(0, |head, &place| head << 32 | place);
        let head = head | i128::from(below.iter().any(|&place| place != 0));
        let magnitude = libm::ldexp(head as f64, below.len() as i32 * 32 + LEAST_EXPONENT);
        match (self.special == 0.0, negative) {
            (false, _) => self.special,
            (true, true) => -magnitude,
            (true, false) => magnitude,
        }
    }
}
