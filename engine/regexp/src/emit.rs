//! Turns nodes into instructions.
//!
//! Each node is emitted with a guard for whatever follows it. A choice is recorded only where the
//! next code unit allows both sides, and a run gives nothing back where that could not help.

use seawall_layout::regexp::{UNBOUNDED, flag, header, op};

use crate::assembler::{Assembler, Label};
use crate::case::Cases;
use crate::guard::Guard;
use crate::meter::Meter;
use crate::node::{Characters, Kind, Node, Pattern, Repeat, Unit};
use crate::set::{CharSet, MAX_CODE_POINT};
use crate::{PatternError, search};

/// With this many alternatives, a table finds the first that could match.
const MIN_SWITCH_CASES: usize = 4;

pub(crate) fn emit(pattern: &Pattern, meter: &Meter<'_>) -> Result<Vec<u32>, PatternError> {
    let mut emitter = Emitter {
        meter,
        pattern,
        out: Assembler::new(),
        register_count: 2 * pattern.group_count,
        folding: None,
    };
    let place = Place { follow: Guard::ALL, backward: false, once: !pattern.has_backreferences };
    emitter.node(&pattern.root, place);
    let Emitter { mut out, register_count, .. } = emitter;
    meter.check(out.working_bytes())?;
    out.instruction(op::MATCH, 0, &[]);
    out.set_header(header::GROUPS, pattern.group_count);
    out.set_header(header::REGISTERS, register_count);
    search::describe(pattern, &mut out);
    Ok(out.finish())
}

/// A node's surroundings.
#[derive(Clone, Copy)]
struct Place {
    follow: Guard,
    /// Inside a lookbehind, where guards say nothing.
    backward: bool,
    /// Every match passes here just once and nothing reads a capture early, so one that is left
    /// over from a failed path is always overwritten.
    once: bool,
}

impl Place {
    fn before(self, node: &Node) -> Guard {
        if self.backward { Guard::ALL } else { node.guard(self.follow) }
    }

    fn direction(self) -> u32 {
        flag_if(self.backward, flag::BACKWARD)
    }
}

fn flag_if(condition: bool, flag: u32) -> u32 {
    if condition { flag } else { 0 }
}

/// One side of a choice.
type Side = (Guard, Label);

struct Emitter<'a> {
    pattern: &'a Pattern,
    meter: &'a Meter<'a>,
    out: Assembler,
    register_count: u32,
    folding: Option<u32>,
}

impl Emitter<'_> {
    /// Once it is true it stays so, and the program is of no use.
    fn must_stop(&self) -> bool {
        self.meter.check(self.out.working_bytes()).is_err()
    }

    fn register(&mut self) -> u32 {
        self.register_count += 1;
        self.register_count - 1
    }

    fn jump(&mut self, target: Label) {
        self.out.branch(op::JUMP, 0, &[], &[target]);
    }

    fn split(&mut self, first: Side, second: Side) {
        let flags = flag_if(first.0.at_end, flag::FIRST_AT_END)
            | flag_if(second.0.at_end, flag::SECOND_AT_END);
        let guards = [self.out.guard(first.0), self.out.guard(second.0)];
        self.out.branch(op::SPLIT, flags, &guards, &[first.1, second.1]);
    }

    fn with_set(&mut self, op: u8, flags: u32, set: &CharSet) {
        let set = self.out.set(set);
        self.out.instruction(op, flags, &[set]);
    }

    fn node(&mut self, node: &Node, place: Place) {
        if self.must_stop() {
            return;
        }
        self.out.step_if_due();
        match &node.kind {
            Kind::Text(units) => self.text(units, place),
            Kind::Characters(characters) => self.characters(characters, place),
            Kind::Sequence(items) => self.sequence(items, place),
            Kind::Alternatives(choices) => self.alternatives(choices, place, None),
            Kind::Repeat(repeat) => self.repeat(repeat, place),
            Kind::Group(index, body) => {
                let save = if place.once { op::SAVE } else { op::MARK };
                self.out.instruction(save, 2 * index + u32::from(place.backward), &[]);
                self.node(body, place);
                self.out.instruction(save, 2 * index + u32::from(!place.backward), &[]);
            }
            Kind::Look { body, backward, negated } => {
                let once = place.once && !negated;
                self.look(body, *negated, Place { follow: Guard::ALL, backward: *backward, once });
            }
            Kind::Backreference { group, ignore_case } => {
                let flags = place.direction() | flag_if(self.pattern.unicode, flag::CODE_POINTS);
                let folding = if *ignore_case { self.folding() } else { 0 };
                self.out.instruction(op::BACKREFERENCE, flags, &[2 * group, folding]);
            }
            Kind::InputStart => self.out.instruction(op::INPUT_START, 0, &[]),
            Kind::InputEnd => self.out.instruction(op::INPUT_END, 0, &[]),
            Kind::LineStart => self.line_edge(flag::BACKWARD),
            Kind::LineEnd => self.line_edge(0),
            Kind::WordBoundary { word, negated } => {
                self.with_set(op::BOUNDARY, flag_if(*negated, flag::NEGATED), word);
            }
        }
    }

    fn line_edge(&mut self, direction: u32) {
        let others = CharSet::line_terminators().complement().up_to(self.pattern.max_unit());
        self.with_set(op::PEEK, direction | flag::NEGATED, &others);
    }

    fn folding(&mut self) -> u32 {
        *self.folding.get_or_insert_with(|| {
            let max = if self.pattern.wide { MAX_CODE_POINT } else { self.pattern.max_unit() };
            let mut table = vec![0];
            table.extend(Cases::of(self.pattern.unicode).changes(max).flatten());
            table[0] = table.len() as u32 / 2;
            self.out.constant(table)
        })
    }

    fn text(&mut self, units: &[Unit], place: Place) {
        if place.backward {
            for unit in units.iter().rev() {
                if self.must_stop() {
                    return;
                }
                self.out.step_if_due();
                self.with_set(op::DIRECTED_SET, flag::BACKWARD, &unit.to_set());
            }
            return;
        }
        let unit_bits = 8 << u32::from(self.pattern.wide);
        for chunk in units.chunks(64 / unit_bits) {
            self.out.step_if_due();
            if let [Unit { value, ignored_bit: 0 }] = *chunk {
                self.out.instruction(op::UNIT, value.into(), &[]);
                continue;
            }
            let (mut value, mut mask) = (0, 0);
            for unit in chunk.iter().rev() {
                value = value << unit_bits | u64::from(unit.value);
                mask = mask << unit_bits
                    | u64::from(self.pattern.max_unit() & !u32::from(unit.ignored_bit));
            }
            let operands = [value, value >> 32, mask, mask >> 32].map(|half| half as u32);
            self.out.instruction(op::LITERAL, (chunk.len() * unit_bits / 8) as u32, &operands);
        }
    }

    fn characters(&mut self, characters: &Characters, place: Place) {
        let flags = place.direction() | flag_if(characters.code_points, flag::CODE_POINTS);
        if characters.set.is_empty() {
            self.out.instruction(op::FAIL, 0, &[]);
        } else {
            self.with_set(
                if flags == 0 { op::SET } else { op::DIRECTED_SET },
                flags,
                &characters.set,
            );
        }
    }

    fn sequence(&mut self, items: &[Node], place: Place) {
        if place.backward {
            items.iter().rev().for_each(|item| self.node(item, place));
            return;
        }
        let mut places = Vec::with_capacity(items.len());
        items.iter().rfold(place, |place, item| {
            places.push(place);
            Place { follow: place.before(item), ..place }
        });
        for (item, place) in items.iter().zip(places.into_iter().rev()) {
            self.node(item, place);
        }
    }

    /// `loop_exit` is the guard for leaving the endless loop, if any, of which this is the body.
    fn alternatives(&mut self, choices: &[Node], place: Place, loop_exit: Option<Guard>) {
        let place = Place { once: false, ..place };
        let guards: Vec<Guard> = choices.iter().map(|choice| place.before(choice)).collect();
        let mut later = vec![Guard::NONE; choices.len() + 1];
        for index in (0..choices.len()).rev() {
            later[index] = later[index + 1] | guards[index];
        }
        let entries: Vec<Label> = choices.iter().map(|_| self.out.label()).collect();
        let bodies: Vec<Label> = choices.iter().map(|_| self.out.label()).collect();
        if choices.len() >= MIN_SWITCH_CASES && !place.backward {
            self.switch(&guards, &later[1..], &entries, &bodies);
        }
        let end = self.out.label();
        let mut earlier = Guard::NONE;
        for (index, choice) in choices.iter().enumerate() {
            if self.must_stop() {
                return;
            }
            let next = entries.get(index + 1);
            self.out.bind(entries[index]);
            if let Some(&next) = next {
                self.split((guards[index], bodies[index]), (later[index + 1], next));
            }
            self.out.bind(bodies[index]);
            // Where only this alternative can take its characters, it may as well take them all.
            let is_alone = |exit| guards[index].is_disjoint(earlier | later[index + 1] | exit);
            match loop_exit.is_some_and(is_alone).then(|| choice.as_characters()).flatten() {
                Some(characters) => self.run(op::RUN, &characters, 1, UNBOUNDED),
                None => self.node(choice, place),
            }
            earlier |= guards[index];
            if next.is_some() {
                self.jump(end);
            }
        }
        self.out.bind(end);
    }

    /// Jumps to the first alternative that could match, or straight into it if no later one could.
    fn switch(&mut self, guards: &[Guard], later: &[Guard], entries: &[Label], bodies: &[Label]) {
        let cases = guards.len().min(256);
        let mut table = [(cases - 1) as u8; 256];
        for (index, guard) in guards[..cases].iter().enumerate().rev() {
            guard.members().for_each(|unit| table[usize::from(unit)] = index as u8);
        }
        // The first and last cases also take the subject's end and all that no other case does.
        let is_alone = |index: usize| {
            index != 0 && index != cases - 1 && guards[index].is_disjoint(later[index])
        };
        let targets: Vec<Label> =
            (0..cases).map(|index| if is_alone(index) { bodies } else { entries }[index]).collect();
        let table = self.out.bytes(&table);
        self.out.branch(op::SWITCH, 0, &[table], &targets);
    }

    fn look(&mut self, body: &Node, negated: bool, place: Place) {
        if let Some(Characters { set, code_points: false }) = body.as_characters() {
            self.with_set(op::PEEK, place.direction() | flag_if(negated, flag::NEGATED), &set);
            return;
        }
        let (register, failed, end) = (self.register(), self.out.label(), self.out.label());
        self.out.branch(op::LOOK, register, &[], &[failed]);
        self.node(body, place);
        self.out.instruction(
            if negated { op::LOOK_REJECT } else { op::LOOK_ACCEPT },
            register,
            &[],
        );
        if !negated {
            self.jump(end);
        }
        self.out.bind(failed);
        if !negated {
            self.out.instruction(op::FAIL, 0, &[]);
        }
        self.out.bind(end);
    }

    fn run(&mut self, op: u8, characters: &Characters, min: u32, max: u32) {
        let set = self.out.set(&characters.set);
        self.out.instruction(
            op,
            flag_if(characters.code_points, flag::CODE_POINTS),
            &[set, min, max],
        );
    }

    fn repeat(&mut self, repeat: &Repeat, place: Place) {
        let Repeat { min, max, greedy, .. } = *repeat;
        let Some(characters) = repeat.body.as_characters().filter(|_| !place.backward) else {
            return self.general_loop(repeat, place);
        };
        if min == max || Guard::of(&characters.set).is_disjoint(place.follow) {
            self.run(op::RUN, &characters, min, max);
        } else if greedy {
            self.run(op::GREEDY_RUN, &characters, min, max);
            let flags = flag_if(characters.code_points, flag::CODE_POINTS)
                | flag_if(place.follow.at_end, flag::FIRST_AT_END);
            let guard = self.out.guard(place.follow);
            self.out.instruction(op::GIVE_BACK, flags, &[guard]);
        } else if max == UNBOUNDED {
            self.lazy_run(&characters, min, place);
        } else {
            self.general_loop(repeat, place);
        }
    }

    /// Runs over the characters at which stopping would be of no use, and stops at each other one.
    fn lazy_run(&mut self, characters: &Characters, min: u32, place: Place) {
        if min > 0 {
            self.run(op::RUN, characters, min, min);
        }
        let (step, skip, exit) = (self.out.label(), self.out.label(), self.out.label());
        self.jump(skip);
        self.out.bind(step);
        self.characters(characters, place);
        self.out.bind(skip);
        let set = characters.set.difference(&place.follow.to_set());
        if !set.is_empty() {
            self.run(op::RUN, &Characters { set, ..*characters }, 0, UNBOUNDED);
        }
        self.split((place.follow, exit), (Guard::of(&characters.set), step));
        self.out.bind(exit);
    }

    fn general_loop(&mut self, repeat: &Repeat, place: Place) {
        let Repeat { ref body, min, max, greedy, .. } = *repeat;
        let [head, required, optional, start, exit] = [(); 5].map(|()| self.out.label());
        let (again, leave) = ((place.before(body), optional), (place.follow, exit));
        let (first, second) = if greedy { (again, leave) } else { (leave, again) };
        let is_counted = min > 1 || max > 1 && max != UNBOUNDED;
        // An optional iteration that ends where it started fails.
        let mark = (body.min_length == 0).then(|| self.register());

        if is_counted {
            let counter = self.register();
            self.out.instruction(op::CLEAR, counter, &[1]);
            self.out.bind(head);
            self.out.branch(op::COUNT, counter, &[min, max], &[required, exit]);
        }
        if is_counted || min == 0 {
            self.split(first, second);
        }
        self.out.bind(required);
        if let Some(mark) = mark.filter(|_| min > 0) {
            self.out.instruction(op::CLEAR, mark, &[1]);
            self.jump(start);
        }
        self.out.bind(optional);
        if let Some(mark) = mark {
            self.out.instruction(op::MARK, mark, &[]);
        }
        self.out.bind(start);
        self.iteration(repeat, place);
        if let Some(mark) = mark {
            self.out.instruction(op::PROGRESS, mark, &[]);
        }
        if is_counted {
            self.jump(head);
        } else if max > 1 {
            self.split(first, second);
        }
        self.out.bind(exit);
    }

    fn iteration(&mut self, repeat: &Repeat, place: Place) {
        let Repeat { ref body, ref groups, min, max, .. } = *repeat;
        let mut inner = Place { once: false, ..place };
        if max > 1 {
            inner.follow |= place.before(body);
            if !groups.is_empty() {
                self.out.instruction(op::CLEAR, 2 * groups.start, &[2 * groups.len() as u32]);
            }
        }
        match &body.kind {
            Kind::Alternatives(choices) if min <= 1 && max == UNBOUNDED && !place.backward => {
                self.alternatives(choices, inner, Some(place.follow));
            }
            _ => self.node(body, inner),
        }
    }
}
