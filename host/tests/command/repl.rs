//! `seawall repl`, reading from a pipe.

use std::io::{BufRead, BufReader, Write};
use std::process::Command;

use crate::support::{Finished, Folder};

fn repl(input: &str) -> Finished {
    Folder::with(&[]).seawall_reading("repl", input.as_bytes())
}

#[test]
fn input_can_span_lines_and_await() {
    let input =
        "function add(a, b) {\n  return a + b\n}\nconst n = await add(1, 2)\n`${n}\n!`\n{ n }\n";
    repl(input).prints("undefined\nundefined\n'3\\n!'\n{ n: 3 }\n");
}

#[test]
fn an_error_does_not_end_the_session() {
    let finished =
        repl("let kept = 1\nmissing\n)\nawait Promise.reject(2)\nkept\n").prints("undefined\n1\n");
    assert!(finished.stderr.contains("ReferenceError") && finished.stderr.contains("SyntaxError"));
}

#[cfg(unix)]
#[test]
fn an_interrupt_stops_the_script_and_keeps_its_variables() {
    let folder = Folder::with(&[]);
    let mut child = folder.command("repl").spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    writeln!(input, "let kept = 7; console.log('spinning'); for (;;);").unwrap();
    assert_eq!(lines.next().unwrap(), "spinning");
    Command::new("sh").arg("-c").arg(format!("kill -INT {}", child.id())).status().unwrap();
    writeln!(input, "kept").unwrap();
    assert_eq!(lines.next().unwrap(), "7");
    drop(input);
    assert!(child.wait().unwrap().success());
}
