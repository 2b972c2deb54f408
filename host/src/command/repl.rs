//! `seawall repl`.

use std::io::{self, IsTerminal};
use std::path::PathBuf;
use std::time::Duration;
use std::{env, fs};

use rustyline::error::ReadlineError;
use rustyline::{Config, DefaultEditor};
use seawall_builtins::tasks;
use seawall_bytecode::{CompileErrorKind, Goal, Source, compile};
use seawall_sys::clock;
use seawall_vm::limits::Limits;
use seawall_vm::prelude::*;
use seawall_vm::promise::JsPromise;

use super::arguments::Repl;
use super::failure::{Failure, print, print_error};
use super::report;
use super::session::{Session, Settings};
use crate::isolate::run_event_loop;

const NAME: &str = "<repl>";
const HISTORY_ENTRIES: usize = 1_000;
/// A slow interval is always due, and must not keep the input waiting.
const CATCH_UP_TIME: Duration = Duration::from_millis(100);

pub fn repl(arguments: &Repl) -> Result<(), Failure> {
    let settings = Settings { tiering: arguments.tiering.clone(), ..Settings::default() };
    let mut session = Session::of_source(NAME.as_ref(), b"", &settings)?;
    let mut input = Input::new().map_err(Failure::usage)?;
    // The editor installs a handler of its own, which this must replace.
    let script = session.cx.interrupt_handle();
    seawall_sys::signal::on_interrupt(move || script.interrupt()).map_err(Failure::usage)?;

    if input.is_terminal {
        let version = env!("CARGO_PKG_VERSION");
        print(|out| writeln!(out, "Seawall {version}. Ctrl-C stops a script, and Ctrl-D leaves."))?;
    }
    while let Some(source) = input.read().map_err(Failure::usage)? {
        respond(&mut session, |cx| run_due_timers(cx).map(|()| None))?;
        respond(&mut session, |cx| evaluate(cx, &source))?;
    }
    if input.is_terminal {
        return Ok(());
    }
    // Piped input is a program, so its timers get their turn.
    respond(&mut session, |cx| run_event_loop(cx, |_| false).map(|()| None))
}

/// Prints what `body` gives or throws. Only a failure to print ends the session.
fn respond(
    session: &mut Session,
    body: impl FnOnce(&mut Context) -> Completion<Option<String>>,
) -> Result<(), Failure> {
    session.cx.start_limits(&Limits::default());
    match session.enter(false, body) {
        Ok(printed) => print(|out| printed.map_or(Ok(()), |printed| writeln!(out, "{printed}"))),
        Err(mut failure) => {
            failure.flush();
            match session.cx.termination() {
                Some(Termination::Output(_) | Termination::Damaged(_) | Termination::Fault(_)) => {
                    return Err(failure);
                }
                Some(_) => {
                    session.cx.clear_jobs();
                    tasks::cancel_all(&mut session.cx);
                }
                None => {}
            }
            Ok(())
        }
    }
}

fn evaluate(cx: &mut Context, source: &Source) -> Completion<Option<String>> {
    let unit = cx.compile(source)?;
    let mut value = cx.run_script(&unit)?;
    let awaited = JsPromise::of(cx, value).filter(|_| unit.functions[0].is_async);
    run_event_loop(cx, |cx| awaited.is_none_or(|promise| promise.settlement(cx).is_some()))?;
    if let Some(promise) = awaited {
        value = match promise.settlement(cx) {
            Some(Ok(list)) => cx.get(list, PropertyKey::index(0))?,
            Some(Err(reason)) => return Err(cx.throw(reason)),
            None => {
                return Err(
                    cx.throw_error(ErrorKind::Error, &"The awaited promise can never settle")
                );
            }
        };
    }
    seawall_builtins::inspect(cx, value).map(Some)
}

/// Nothing runs while the prompt waits, so timers catch up before the next input.
fn run_due_timers(cx: &mut Context) -> Completion<()> {
    let start = clock::now();
    while clock::since(start) < CATCH_UP_TIME && matches!(tasks::run_next(cx)?, tasks::Next::Ran) {
        cx.run_jobs()?;
    }
    Ok(())
}

struct Input {
    editor: DefaultEditor,
    is_terminal: bool,
    history: Option<PathBuf>,
}

impl Input {
    fn new() -> rustyline::Result<Self> {
        let config = Config::builder().max_history_size(HISTORY_ENTRIES)?.build();
        let mut editor = DefaultEditor::with_config(config)?;
        let is_terminal = io::stdin().is_terminal();
        let history = history_path().filter(|_| is_terminal);
        // A session works without its history, here and below.
        history.as_ref().map(|path| editor.load_history(path));
        Ok(Self { editor, is_terminal, history })
    }

    /// Reads lines until they make a whole input that compiles, and reports those that never can.
    fn read(&mut self) -> rustyline::Result<Option<Source>> {
        let mut text = String::new();
        loop {
            let prompt = if !self.is_terminal {
                ""
            } else if text.is_empty() {
                "> "
            } else {
                "... "
            };
            let is_last = match self.editor.readline(prompt) {
                Ok(line) if text.is_empty() && line.trim() == ".exit" => return Ok(None),
                Ok(line) if text.is_empty() && line.trim().is_empty() => continue,
                Ok(line) => {
                    text.extend([&line, "\n"]);
                    false
                }
                Err(ReadlineError::Interrupted) => {
                    text.clear();
                    continue;
                }
                Err(ReadlineError::Eof) if text.is_empty() => return Ok(None),
                Err(ReadlineError::Eof) => true,
                Err(error) => return Err(error),
            };
            let parsed = parse(text.trim_end_matches('\n'));
            if !is_last
                && parsed.as_ref().is_err_and(|error| error.kind == CompileErrorKind::Unfinished)
            {
                continue;
            }
            self.remember(text.trim_end());
            match parsed {
                Ok(source) => return Ok(Some(source)),
                Err(error) => print_error(report::syntax_error(NAME, &text, &error)),
            }
            text.clear();
        }
    }

    fn remember(&mut self, entry: &str) {
        if let Some(path) = &self.history {
            self.editor.add_history_entry(entry).ok();
            path.parent().map(fs::create_dir_all);
            self.editor.append_history(path).ok();
        }
    }
}

/// Braces are an object if they can be, though a script would read them as a block.
fn parse(text: &str) -> Result<Source, seawall_bytecode::CompileError> {
    let attempt = |text: &str| {
        let source = Source::new(NAME, text, Goal::Repl);
        compile(&source).map(|_| source)
    };
    if text.trim_start().starts_with('{') {
        // Leaving the parenthesis open shows whether more lines could still make an object.
        let is_open = !text.trim_end().ends_with(['}', ';']);
        match attempt(&format!("({text}\n)")).or_else(|_| attempt(&format!("({text}"))) {
            Err(error) if !is_open || error.kind != CompileErrorKind::Unfinished => {}
            result => return result,
        }
    }
    attempt(text)
}

fn history_path() -> Option<PathBuf> {
    let state =
        env::var_os("XDG_STATE_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(state.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join("seawall/history"))
}
