//! Writes a random program, one statement to a line, whose functions warm up on some types and then
//! meet others.
//!
//! In a template, `$e` is an expression, `$n` one that is usually a number, `$v` a variable, `$o` a
//! receiver, `$a` something with elements, `$k` a key, `$i` an index, `$p` a property name, `$c` a
//! condition, `$f` an earlier function, `$l` a literal, `$b` a binary operator, and `$s` a statement.

use std::fmt::Write;

use fastrand::Rng;

const FUNCTIONS: usize = 7;
const MAX_DEPTH: u32 = 3;

const PRELUDE: &str = include_str!("prelude.js");

const LITERALS: &[&str] = &[
    "0",
    "1",
    "1",
    "2",
    "3",
    "(-1)",
    "7",
    "31",
    "32",
    "255",
    "65535",
    "2147483647",
    "(-2147483648)",
    "1073741824",
    "4294967295",
    "(-0)",
    "0.5",
    "(-1.5)",
    "1e21",
    "NaN",
    "Infinity",
];
const OTHER_LITERALS: &[&str] =
    &["''", "'3'", "'x'", "'\\u0100b'", "true", "false", "null", "undefined", "2n"];
const VARIABLES: &[&str] = &["a", "b", "x", "y", "z", "x", "y", "captured", "global"];
const RECEIVERS: &[&str] = &["o", "o", "o", "fresh", "fresh", "this", "shared", "list"];
const ARRAYS: &[&str] = &["list", "list", "list", "local", "local", "typed", "o"];
const NAMES: &[&str] = &["x", "x", "y", "y", "z", "next", "size", "length"];
const OPERATORS: &[&str] =
    &["+", "+", "+", "-", "-", "*", "*", "/", "%", "&", "|", "^", "<<", ">>", ">>>"];
const INDICES: &[&str] =
    &["0", "1", "2", "5", "i", "i", "i + 1", "i - 1", "$n & 3", "$v", "$a.length", "$a.length - 1"];
const KEYS: &[&str] = &["$i", "$i", "$i", "'$p'", "symbol", "$v"];

const NUMBERS: &[&str] = &[
    "$v",
    "$v",
    "$v",
    "$l",
    "$l",
    "i",
    "($n $b $n)",
    "($n $b $n)",
    "($n $b $n)",
    "($n $b $l)",
    "($n + $n | 0)",
    "($n * $n >>> 0)",
    "($n ** 2)",
    "(- $n)",
    "(+ $n)",
    "(~$n)",
    "($v++)",
    "(--$v)",
    "($v $b= $n)",
    "$o.$p",
    "$o.$p",
    "$a[$i]",
    "$a[$i]",
    "$a.length",
    "($c ? $n : $n)",
    "Math.floor($n)",
    "Math.round($n)",
    "Math.ceil($n)",
    "Math.abs($n)",
    "Math.min($n, $n)",
    "Math.max($n, $n)",
    "Math.sqrt($n)",
    "Math.imul($n, $n)",
    "Math.clz32($n)",
    "Math.fround($n)",
    "Math.sign($n)",
    "Math.pow($n, 2)",
    "text.charCodeAt($i)",
    "twice($n)",
    "$o.sum($n)",
    "count($n, $n)",
    "new Point($n, $n).$p",
    "forward($n, $n)",
    "(() => $n)()",
];
const EXPRESSIONS: &[&str] = &[
    "$n",
    "$n",
    "$n",
    "$n",
    "$c",
    "$L",
    "($e $b $e)",
    "($e && $e)",
    "($e || $e)",
    "($e ?? $e)",
    "typeof $e",
    "$o[$k]",
    "$o?.$p",
    "text[$i]",
    "text.charAt($i)",
    "String.fromCharCode($n)",
    "`${$n}`",
    "$a.pop()",
    "$a.push($e)",
    "$f($e, $n, o, list)",
    "$f.call(o, $n, $n, fresh, local)",
    "new Point($e, $e)",
    "new Derived($n, $e)",
    "new Odd($e)",
    "({ x: $e, y: $n })",
    "[$e, $n]",
    "[$n, $n, $n]",
    "rest($e, $e, $e)",
    "fail($e)",
    "meddle($e)",
    "new Secret($n).add($n)",
    "new Array($i & 7)",
    "arguments[$i]",
    "$o",
];
const CONDITIONS: &[&str] = &[
    "($n < $n)",
    "($n <= $n)",
    "($n > $l)",
    "($n >= $n)",
    "($e === $e)",
    "($e !== $L)",
    "($e == $e)",
    "($e != null)",
    "!$e",
    "$v",
    "($c && $c)",
    "($c || $c)",
    "(typeof $e === 'number')",
    "(typeof $e == 'object')",
    "($e instanceof Point)",
    "('$p' in shared)",
    "Array.isArray($e)",
    "(i & 1)",
];
const STATEMENTS: &[&str] = &[
    "$v = $n;",
    "$v = $n;",
    "$v = $e;",
    "$v $b= $n;",
    "$o.$p = $e;",
    "$o.$p = $n;",
    "$o.$p $b= $n;",
    "$a[$i] = $n;",
    "$a[$i] $b= $n;",
    "$o[$k] = $e;",
    "note($e);",
    "note($n);",
    "note($n);",
    "note($c);",
    "fresh = new Point($n, $n);",
    "fresh = { x: $n, y: fresh };",
    "local = [$n, $n];",
    "[x, y] = [$n, x];",
    "({ x, y: z = $n } = $o);",
    "if ($c) { $s } else { $s }",
    "if ($c) { $s $s }",
    "if ($c) return $e;",
    "if ($c) throw $e;",
    "for (let i = 0; i < 4; i++) { $s $s }",
    "for (let i = 3; i >= 0; i--) { $s if ($c) continue; $s }",
    "for (let i = 0; i < $a.length && i < 6; i++) { $s if ($c) break; }",
    "for (let i = 2147483645; i < 2147483649; i++) { x = $n; }",
    "{ let i = 0; for (const item of local) { x = item $b $n; if (++i > 3) break; $s } }",
    "for (const key in fresh) note(key);",
    "try { $s $s } catch (error) { note(error); $s }",
    "try { $s } finally { $s }",
    "switch ($n) { case 0: $s case 1: $s break; case 2: case 3: $s default: $s }",
    "for (const item of steps($n)) { y = item $b y; }",
];

struct Writer {
    random: Rng,
    text: String,
    /// The function being written.
    function: usize,
}

pub fn program(seed: u64) -> String {
    let mut writer = Writer { random: Rng::with_seed(seed), text: PRELUDE.into(), function: 0 };
    for function in 0..FUNCTIONS {
        writer.function = function;
        writer.write_function();
    }
    writer.text
}

impl Writer {
    fn write_function(&mut self) {
        let name = format!("f{}", self.function);
        let strictness = if self.random.bool() { "'use strict'; " } else { "" };
        let _ = writeln!(
            self.text,
            "function {name}(a, b, o, list) {{ {strictness}let x = a, y = 1, z = b, i = 0, \
             fresh = new Point(a, b), local = [a, 2, 3];"
        );
        for _ in 0..self.random.usize(1..7) {
            self.expand("  $s\n", 0);
        }
        let seed = self.random.u32(1..1 << 30);
        let _ = writeln!(
            self.text,
            "return [x, y, z, fresh.x, local[0]]; }} exercise({name}, {seed});"
        );
    }

    fn expand(&mut self, template: &str, depth: u32) {
        let mut characters = template.chars().peekable();
        while let Some(character) = characters.next() {
            match characters.next_if(|next| character == '$' && next.is_ascii_alphabetic()) {
                Some(placeholder) => self.fill(placeholder, depth + 1),
                None => self.text.push(character),
            }
        }
    }

    fn fill(&mut self, placeholder: char, depth: u32) {
        let is_deep = depth > MAX_DEPTH;
        let choices: &[&str] = match placeholder {
            'f' if self.function > 0 => {
                let _ = write!(self.text, "f{}", self.random.usize(..self.function));
                return;
            }
            'f' => &["count"],
            'e' | 'n' | 'c' if is_deep => &["$v", "$v", "$l", "i"],
            's' if depth >= MAX_DEPTH => &STATEMENTS[..13],
            'i' if depth > 2 * MAX_DEPTH => &["i"],
            'e' => EXPRESSIONS,
            'n' => NUMBERS,
            'c' => CONDITIONS,
            's' => STATEMENTS,
            'v' => VARIABLES,
            'o' => RECEIVERS,
            'a' => ARRAYS,
            'k' => KEYS,
            'i' => INDICES,
            'p' => NAMES,
            'b' => OPERATORS,
            'L' => OTHER_LITERALS,
            _ => LITERALS,
        };
        let template = choices[self.random.usize(..choices.len())];
        self.expand(template, depth);
    }
}
