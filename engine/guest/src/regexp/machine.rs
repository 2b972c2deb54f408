//! Runs a program from one position.
//!
//! Everything is inlined into one function, so that the machine's fields live in registers.

use core::ops::Range;

use seawall_layout::regexp::{Attempt, ENTRY_BYTES, UNITS_PER_STEP};
use seawall_layout::regexp::{Status, UNBOUNDED, flag, header, op};

use super::address::Address;
use super::set::{Bitmap, Folding, Set};
use super::subject::Subject;

/// What an instruction does next, where that is not to go on.
enum Stop {
    Backtrack,
    Matched,
    Abort(Status),
}

type Flow = Result<(), Stop>;

#[inline(always)]
fn require(condition: bool) -> Flow {
    if condition { Ok(()) } else { Err(Stop::Backtrack) }
}

pub(super) struct Machine<const WIDE: bool> {
    program: Address,
    subject: Subject<WIDE>,
    registers: Address,
    stack_start: Address,
    /// The last place where an entry fits.
    stack_limit: Address,
    top: Address,
    instruction: Address,
    position: Address,
    /// The steps left. A choice, a backtrack and a block of scanned text take one each.
    pub(super) steps: i64,
}

impl<const WIDE: bool> Machine<WIDE> {
    #[inline(always)]
    pub(super) fn new(
        program: Address,
        subject: Subject<WIDE>,
        registers: Address,
        stack: Range<Address>,
        steps: i64,
    ) -> Self {
        Self {
            program,
            subject,
            registers,
            stack_start: stack.start,
            stack_limit: stack.end.offset(-(ENTRY_BYTES as i32)),
            top: stack.start,
            instruction: program,
            position: subject.start,
            steps,
        }
    }

    /// A failed attempt leaves the registers fit for the next, but a match does not.
    #[inline(always)]
    pub(super) fn clear_registers(&mut self, count: u32) {
        self.steps -= i64::from(1 + count / UNITS_PER_STEP);
        for index in 2..count as usize {
            // Otherwise this becomes `memory.fill`, which is a call out of the guest.
            self.registers.set_item(index, core::hint::black_box(Address::NULL));
        }
    }

    #[inline(always)]
    pub(super) fn charge_scan(&mut self, from: Address, to: Address) {
        self.steps -= i64::from(self.subject.distance(from, to) / UNITS_PER_STEP);
    }

    /// Where the match that starts at `start` ends, if there is one.
    #[inline(always)]
    pub(super) fn attempt(&mut self, start: Address) -> Result<Option<Address>, Status> {
        self.instruction = self.program.add(self.program.word(header::ENTRY));
        self.position = start;
        self.top = self.stack_start;
        loop {
            match self.execute() {
                Ok(()) => {}
                Err(Stop::Matched) => return Ok(Some(self.position)),
                Err(Stop::Abort(status)) => return Err(status),
                Err(Stop::Backtrack) => {
                    self.steps -= 1;
                    if self.steps < 0 {
                        return Err(Status::OutOfSteps);
                    }
                    if !self.backtrack() {
                        return Ok(None);
                    }
                }
            }
        }
    }

    /// As [`Self::attempt`], with the program's compiled form. `steps` is a place to pass those in.
    #[inline(always)]
    pub(super) fn attempt_compiled(
        &mut self,
        compiled: Attempt,
        start: Address,
        steps: Address,
    ) -> Result<Option<Address>, Status> {
        steps.write(self.steps);
        let end = compiled(
            self.program.get(),
            self.subject.start.get(),
            self.subject.end.get(),
            start.get(),
            self.registers.get(),
            self.stack_start.get(),
            self.stack_limit.get(),
            steps.get(),
        );
        self.steps = steps.read();
        match Status::from_code(end) {
            Status::Finished => Ok((end != 0).then(|| Address::new(end))),
            status => Err(status),
        }
    }

    /// Runs one instruction that leaves the stack alone. It gives the position after it and, for a run,
    /// where the shortest would end.
    #[inline(always)]
    pub(super) fn execute_alone(
        &mut self,
        instruction: Address,
        position: Address,
    ) -> Option<[Address; 2]> {
        (self.instruction, self.position) = (instruction, position);
        let word = instruction.word(0);
        let shortest = match word as u8 {
            op::RUN | op::GREEDY_RUN => self.run(word >> 8),
            op::SET => self.directed_set(0).map(|()| position),
            op::DIRECTED_SET => self.directed_set(word >> 8).map(|()| position),
            op::PEEK => self.peek(word >> 8).map(|()| position),
            op::BOUNDARY => self.boundary(word >> 8).map(|()| position),
            op::BACKREFERENCE => self.backreference(word >> 8).map(|()| position),
            _ => Err(Stop::Backtrack),
        };
        Some([self.position, shortest.ok()?])
    }

    #[inline(always)]
    fn execute(&mut self) -> Flow {
        let word = self.instruction.word(0);
        let argument = word >> 8;
        match word as u8 {
            op::MATCH => Err(Stop::Matched),
            op::JUMP => self.jump(1),
            op::UNIT => self.consume_unit(1, |_, unit| unit == argument),
            op::LITERAL => self.literal(argument),
            op::SET => self.consume_unit(2, |machine, unit| machine.set().contains(unit)),
            op::DIRECTED_SET => self.directed_set(argument),
            op::PEEK => self.peek(argument),
            op::RUN => self.run(argument).and_then(|_| self.proceed(4)),
            op::GREEDY_RUN => self.greedy_run(argument),
            op::GIVE_BACK => self.give_back(argument),
            op::SPLIT => self.split(argument),
            op::SWITCH => self.switch(),
            op::SAVE => self.save(argument),
            op::MARK => self.assign(argument, self.position).and_then(|()| self.proceed(1)),
            op::CLEAR => self.clear(argument),
            op::PROGRESS => self.assert(self.register(argument) != self.position, 1),
            op::COUNT => self.count(argument),
            op::INPUT_START => self.assert(self.position == self.subject.start, 1),
            op::INPUT_END => self.assert(self.position == self.subject.end, 1),
            op::BOUNDARY => self.boundary(argument),
            op::LOOK => self.look(argument),
            op::LOOK_ACCEPT => self.look_accept(argument),
            op::LOOK_REJECT => self.look_reject(argument),
            op::BACKREFERENCE => self.backreference(argument),
            op::STEP => self.charge(1).and_then(|()| self.proceed(1)),
            _ => Err(Stop::Backtrack),
        }
    }

    #[inline(always)]
    fn operand(&self, index: usize) -> u32 {
        self.instruction.word(index)
    }

    #[inline(always)]
    fn constant(&self, index: usize) -> Address {
        self.program.add(self.operand(index))
    }

    #[inline(always)]
    fn set(&self) -> Set {
        Set(self.constant(1))
    }

    #[inline(always)]
    fn target(&self, index: usize) -> Address {
        self.instruction.add(self.operand(index))
    }

    #[inline(always)]
    fn register(&self, index: u32) -> Address {
        self.registers.item(index as usize)
    }

    #[inline(always)]
    fn proceed(&mut self, words: u32) -> Flow {
        self.instruction = self.instruction.add(words * 4);
        Ok(())
    }

    #[inline(always)]
    fn jump(&mut self, operand: usize) -> Flow {
        self.instruction = self.target(operand);
        Ok(())
    }

    #[inline(always)]
    fn assert(&mut self, condition: bool, words: u32) -> Flow {
        require(condition)?;
        self.proceed(words)
    }

    #[inline(always)]
    fn charge(&mut self, steps: u32) -> Flow {
        self.steps -= i64::from(steps);
        if self.steps < 0 { Err(Stop::Abort(Status::OutOfSteps)) } else { Ok(()) }
    }

    #[inline(always)]
    fn push(&mut self, first: Address, second: Address, third: Address) -> Flow {
        if self.top > self.stack_limit {
            return Err(Stop::Abort(Status::ScratchFull));
        }
        self.top.set_item(0, first);
        self.top.set_item(1, second);
        self.top.set_item(2, third);
        self.top = self.top.add(ENTRY_BYTES);
        Ok(())
    }

    /// Pops an entry. It returns a choice's instruction, and applies an undo record.
    #[inline(always)]
    fn pop(&mut self) -> Option<Address> {
        self.top = self.top.offset(-(ENTRY_BYTES as i32));
        let instruction = self.top.item(0);
        if instruction != Address::NULL {
            return Some(instruction);
        }
        self.top.item::<Address>(1).write(self.top.item::<Address>(2));
        None
    }

    /// Goes back to the newest choice, if there is one.
    #[inline(always)]
    fn backtrack(&mut self) -> bool {
        while self.top != self.stack_start {
            if let Some(instruction) = self.pop() {
                self.instruction = instruction;
                self.position = self.top.item(1);
                return true;
            }
        }
        false
    }

    /// Sets a register until the machine backtracks.
    #[inline(always)]
    fn assign(&mut self, index: u32, value: Address) -> Flow {
        let register = self.registers.add(index * 4);
        self.push(Address::NULL, register, register.read())?;
        register.write(value);
        Ok(())
    }

    #[inline(always)]
    fn consume_unit(&mut self, words: u32, test: impl Fn(&Self, u32) -> bool) -> Flow {
        require(self.position < self.subject.end && test(self, self.subject.unit(self.position)))?;
        self.position = self.subject.next(self.position);
        self.proceed(words)
    }

    #[inline(always)]
    fn literal(&mut self, bytes: u32) -> Flow {
        let operands = self.instruction.add(4);
        let (value, mask): (u64, u64) = (operands.item(0), operands.item(1));
        require(self.position.read::<u64>() & mask == value)?;
        self.position = self.position.add(bytes);
        self.assert(self.position <= self.subject.end, 5)
    }

    /// The position beyond the character next to this one, if that character is in the set.
    #[inline(always)]
    fn step_over_set(&self, flags: u32) -> Option<Address> {
        let (backward, code_points) = (flags & flag::BACKWARD != 0, flags & flag::CODE_POINTS != 0);
        let (character, beyond) = self.subject.step(self.position, backward, code_points)?;
        self.set().contains(character).then_some(beyond)
    }

    #[inline(always)]
    fn directed_set(&mut self, flags: u32) -> Flow {
        self.position = self.step_over_set(flags).ok_or(Stop::Backtrack)?;
        self.proceed(2)
    }

    #[inline(always)]
    fn peek(&mut self, flags: u32) -> Flow {
        let is_member = self.step_over_set(flags & flag::BACKWARD).is_some();
        self.assert(is_member != (flags & flag::NEGATED != 0), 2)
    }

    #[inline(always)]
    fn boundary(&mut self, flags: u32) -> Flow {
        let is_boundary =
            self.step_over_set(flag::BACKWARD).is_some() != self.step_over_set(0).is_some();
        self.assert(is_boundary != (flags & flag::NEGATED != 0), 2)
    }

    /// Consumes the longest run, and returns where the shortest would end.
    #[inline(always)]
    fn run(&mut self, flags: u32) -> Result<Address, Stop> {
        let (subject, start) = (self.subject, self.position);
        let (min, max) = (self.operand(2), self.operand(3));
        if WIDE && flags & flag::CODE_POINTS != 0 {
            return self.run_of_code_points(min, max);
        }
        // Most runs are empty or optional characters, for which a block is too much work.
        if start == subject.end || !self.set().contains(subject.unit(start)) {
            return require(min == 0).map(|()| start);
        }
        let limit = subject.skip(start, subject.distance(start, subject.end).min(max));
        self.position = subject.next(start);
        if self.position != limit {
            self.position = self.set().span(subject, self.position, limit);
        }
        self.charge_scan(start, self.position);
        require(subject.distance(start, self.position) >= min)?;
        Ok(subject.skip(start, min))
    }

    #[inline(always)]
    fn run_of_code_points(&mut self, min: u32, max: u32) -> Result<Address, Stop> {
        let start = self.position;
        let counted = if max == UNBOUNDED { min } else { max };
        let (mut count, mut shortest) = (0, start);
        while count < counted
            && let Some(next) = self.step_over_set(flag::CODE_POINTS)
        {
            self.position = next;
            count += 1;
            if count == min {
                shortest = next;
            }
        }
        if max == UNBOUNDED {
            let subject = self.subject;
            self.position = self.set().span_characters(subject, self.position, subject.end, true);
        }
        self.charge_scan(start, self.position);
        require(count >= min)?;
        Ok(shortest)
    }

    #[inline(always)]
    fn greedy_run(&mut self, flags: u32) -> Flow {
        let shortest = self.run(flags)?;
        self.proceed(4)?;
        self.settle_run(self.operand(0) >> 8, shortest)
    }

    #[inline(always)]
    fn give_back(&mut self, flags: u32) -> Flow {
        // The entry that led here is still just above the top.
        let shortest = self.top.item(2);
        self.position = self.subject.previous(self.position);
        self.settle_run(flags, shortest)
    }

    /// Shortens a run until what follows it could match.
    #[inline(always)]
    fn settle_run(&mut self, flags: u32, shortest: Address) -> Flow {
        let (subject, longest, guard) = (self.subject, self.position, Bitmap(self.constant(1)));
        let could_match = |position| {
            if position == subject.end {
                return flags & flag::FIRST_AT_END != 0;
            }
            guard.contains(subject.clamped(position))
                && !(flags & flag::CODE_POINTS != 0 && subject.splits_pair(position))
        };
        while !could_match(self.position) {
            require(self.position > shortest)?;
            self.position = subject.previous(self.position);
        }
        self.charge_scan(self.position, longest);
        if self.position > shortest {
            self.push(self.instruction, self.position, shortest)?;
        }
        self.proceed(2)
    }

    #[inline(always)]
    fn split(&mut self, flags: u32) -> Flow {
        self.charge(1)?;
        let (first, second) = if self.position < self.subject.end {
            let next = self.subject.clamped(self.position);
            (Bitmap(self.constant(1)).contains(next), Bitmap(self.constant(2)).contains(next))
        } else {
            (flags & flag::FIRST_AT_END != 0, flags & flag::SECOND_AT_END != 0)
        };
        if !first {
            require(second)?;
            return self.jump(4);
        }
        if second {
            self.push(self.target(4), self.position, Address::NULL)?;
        }
        self.jump(3)
    }

    #[inline(always)]
    fn switch(&mut self) -> Flow {
        let case: u8 = if self.position < self.subject.end {
            self.constant(1).item(self.subject.clamped(self.position).into())
        } else {
            0
        };
        self.jump(2 + usize::from(case))
    }

    #[inline(always)]
    fn save(&mut self, register: u32) -> Flow {
        self.registers.set_item(register as usize, self.position);
        self.proceed(1)
    }

    #[inline(always)]
    fn clear(&mut self, first: u32) -> Flow {
        self.steps -= i64::from(self.operand(1) / UNITS_PER_STEP);
        for register in first..first + self.operand(1) {
            if self.register(register) != Address::NULL {
                self.assign(register, Address::NULL)?;
            }
        }
        self.proceed(2)
    }

    #[inline(always)]
    fn count(&mut self, register: u32) -> Flow {
        self.charge(1)?;
        let done = self.register(register);
        if done.get() == self.operand(2) {
            return self.jump(4);
        }
        self.assign(register, done.add(1))?;
        if done.get() < self.operand(1) { self.jump(3) } else { self.proceed(5) }
    }

    /// A lookaround cannot be entered again while it runs, so its register needs no undo record.
    #[inline(always)]
    fn look(&mut self, register: u32) -> Flow {
        self.registers.set_item(register as usize, self.top);
        self.push(self.target(1), self.position, Address::NULL)?;
        self.proceed(2)
    }

    #[inline(always)]
    fn look_accept(&mut self, register: u32) -> Flow {
        let (mut entry, end) = (self.register(register), self.top);
        self.position = entry.item(1);
        self.top = entry;
        while entry != end {
            if entry.item::<Address>(0) == Address::NULL {
                self.push(Address::NULL, entry.item(1), entry.item(2))?;
            }
            entry = entry.add(ENTRY_BYTES);
        }
        self.proceed(1)
    }

    #[inline(always)]
    fn look_reject(&mut self, register: u32) -> Flow {
        let bottom = self.register(register);
        while self.top != bottom {
            self.pop();
        }
        Err(Stop::Backtrack)
    }

    #[inline(always)]
    fn backreference(&mut self, flags: u32) -> Flow {
        let group = self.register(self.operand(1))..self.register(self.operand(1) + 1);
        if group.start == Address::NULL || group.end == Address::NULL {
            return self.proceed(3);
        }
        let folding = (self.operand(2) != 0).then(|| Folding(self.constant(2)));
        let start = self.position;
        let (matched, end) = repeat_text(self.subject, start, group, flags, folding);
        self.charge_scan(start.min(end), start.max(end));
        self.position = end;
        self.assert(matched, 3)
    }
}

/// Whether the text of `group` is also next to `position`, and how far they are alike.
#[inline(never)]
fn repeat_text<const WIDE: bool>(
    subject: Subject<WIDE>,
    mut position: Address,
    group: Range<Address>,
    flags: u32,
    folding: Option<Folding>,
) -> (bool, Address) {
    let (backward, code_points) = (flags & flag::BACKWARD != 0, flags & flag::CODE_POINTS != 0);
    let text = Subject::<WIDE> { start: group.start, end: group.end };
    let mut cursor = if backward { group.end } else { group.start };
    while let Some((expected, next)) = text.step(cursor, backward, code_points) {
        let is_alike = |found| {
            found == expected || folding.is_some_and(|to| to.apply(found) == to.apply(expected))
        };
        match subject.step(position, backward, code_points) {
            Some((found, beyond)) if is_alike(found) => (cursor, position) = (next, beyond),
            _ => return (false, position),
        }
    }
    (true, position)
}
