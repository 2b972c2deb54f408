//! Which characters the `i` flag makes alike.

use icu_casemap::CaseMapper;
use icu_properties::CodePointSetData;
use icu_properties::props::ChangesWhenCasemapped;
use seawall_sys::sync::LazyLock;

use crate::set::CharSet;

/// A character that is alike with another.
struct Entry {
    character: u32,
    canonical: u32,
    /// The index of the next character in the ring of those that are alike.
    next: usize,
}

/// Entries in order of character.
pub(crate) struct Cases(Vec<Entry>);

static FOLDED: LazyLock<Cases> =
    LazyLock::new(|| Cases::new(|character| CaseMapper::new().simple_fold(character)));
static UPPERCASED: LazyLock<Cases> = LazyLock::new(|| Cases::new(legacy_canonical));

/// <https://tc39.es/ecma262/#sec-runtime-semantics-canonicalize-ch>, without `u` or `v`.
fn legacy_canonical(character: char) -> char {
    let mut upper = character.to_uppercase();
    match (upper.next(), upper.next()) {
        (Some(upper), None)
            if upper.len_utf16() == 1 && upper.is_ascii() == character.is_ascii() =>
        {
            upper
        }
        _ => character,
    }
}

impl Cases {
    pub(crate) fn of(unicode: bool) -> &'static Self {
        if unicode { &FOLDED } else { &UPPERCASED }
    }

    fn new(canonical: impl Fn(char) -> char) -> Self {
        let cased = CodePointSetData::new::<ChangesWhenCasemapped>().iter_ranges().flatten();
        let mut entries: Vec<Entry> = cased
            .filter_map(char::from_u32)
            .map(|cased| Entry {
                character: cased.into(),
                canonical: canonical(cased).into(),
                next: 0,
            })
            .collect();
        let mut order: Vec<usize> = (0..entries.len()).collect();
        order.sort_by_key(|&index| entries[index].canonical);
        let mut ring_start = 0;
        for (place, &index) in order.iter().enumerate() {
            let canonical = entries[index].canonical;
            let next = order.get(place + 1).filter(|&&next| entries[next].canonical == canonical);
            entries[index].next = *next.unwrap_or(&order[ring_start]);
            if next.is_none() {
                ring_start = place + 1;
            }
        }
        Self(entries)
    }

    fn indices(&self, (first, last): (u32, u32)) -> std::ops::Range<usize> {
        self.0.partition_point(|entry| entry.character < first)
            ..self.0.partition_point(|entry| entry.character <= last)
    }

    pub(crate) fn canonical(&self, character: u32) -> u32 {
        self.indices((character, character)).next().map_or(character, |at| self.0[at].canonical)
    }

    /// The entries of a set's characters, found from whichever of the two lists is shorter.
    fn members(&self, set: &CharSet) -> impl Iterator<Item = usize> {
        let (ranges, entries) = match set.ranges() {
            few if few.len() < self.0.len() => (few, 0),
            _ => (&[][..], self.0.len()),
        };
        let tested = (0..entries).filter(|&index| set.contains(self.0[index].character));
        ranges.iter().flat_map(|&range| self.indices(range)).chain(tested)
    }

    /// The number of characters that [`Self::close`] looks at.
    pub(crate) fn closing_cost(&self, set: &CharSet) -> usize {
        self.members(set).count()
    }

    /// Adds every character that is alike with one in `set`.
    pub(crate) fn close(&self, set: &CharSet) -> CharSet {
        let mut ranges = set.ranges().to_vec();
        for index in self.members(set) {
            // A later member of the set goes on round the ring by itself.
            let mut other = &self.0[self.0[index].next];
            while !set.contains(other.character) {
                ranges.push((other.character, other.character));
                other = &self.0[other.next];
            }
        }
        CharSet::new(ranges)
    }

    /// Each character up to `max` that is not its own canonical case, with that case.
    pub(crate) fn changes(&self, max: u32) -> impl Iterator<Item = [u32; 2]> {
        let entries = self.0[self.indices((0, max))].iter();
        entries.map(|entry| [entry.character, entry.canonical]).filter(|[from, to]| from != to)
    }
}
