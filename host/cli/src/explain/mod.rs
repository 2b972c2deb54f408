//! `seawall explain`.

mod counts;
mod feedback;
mod page;
mod subject;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

use seawall_code::{Entry, Request, Tier};

use self::subject::Subject;
use super::arguments::Explain;
use super::failure::{Failure, print};
use super::session::{Session, Settings};
use seawall::internal::Feedback;

/// How many names the message for an unknown function lists.
const LISTED_NAMES: usize = 20;

/// A run of the script, and what the compiler makes of its feedback.
struct Report {
    /// The functions that have the name, the hottest first.
    subjects: Vec<Subject>,
    /// What went wrong, if the script failed.
    failure: Option<String>,
    has_partial_counts: bool,
    /// The counts include those of the runs that an artifact was trained on.
    has_stored_counts: bool,
}

pub fn explain(arguments: &Explain) -> Result<(), Failure> {
    let settings = Settings {
        limits: arguments.limits.limits(Default::default()),
        place: arguments.place.place(),
        environment: arguments.environment.environment(),
        stand_ins: arguments.stand_ins.host.clone(),
        arguments: arguments.arguments.clone(),
        ..Settings::default()
    };
    let mut session = Session::open(&arguments.file, &settings)?;
    let page = arguments.output.as_ref();
    let page = page.map(|path| session.output(path, &arguments.file, &settings)).transpose()?;
    seawall::internal::host(&mut session.cx).output = None;
    counts::delay_jit(&mut session.cx);
    let has_stored_counts = !session.cx.program.profile().functions.is_empty();
    // A script that fails has still left feedback.
    let mut ran = session.run();
    let failure = ran.as_ref().err().filter(|it| !it.is_success()).map(Failure::to_string);
    ran.as_mut().map_err(Failure::flush).ok();

    let Feedback { profile, units } = Feedback::of(&mut session.cx)?;
    let (profile, units) = (Arc::new(profile), Arc::new(units));
    let functions = units.values().flat_map(|unit| {
        (0..).zip(&unit.functions).map(|(index, function)| (unit.function_id(index), function))
    });
    let (named, others): (Vec<_>, Vec<_>) =
        functions.partition(|(_, function)| function.name.to_string() == arguments.function);
    if named.is_empty() {
        ran?;
        let names = others.iter().map(|(_, function)| function.name.to_string());
        return Err(unknown_function(&arguments.function, names.collect()));
    }

    let compile = |(id, _)| {
        let has_run = profile.functions.contains_key(&id);
        let request = Request {
            function: id,
            entry: Entry::Call,
            tier: if has_run { Tier::Speculative } else { Tier::Generic },
            is_metered: settings.limits.fuel.is_some(),
            stress_guards: false,
            stress_types: false,
            marks_sites: false,
            is_draft: false,
            profile: Arc::clone(&profile),
            units: Arc::clone(&units),
        };
        Subject::compile(request)
    };
    let mut subjects: Vec<_> = named.into_iter().map(compile).collect();
    subjects.sort_by_key(|subject| Reverse(subject.heat));
    let written = match page {
        Some(output) => {
            let has_partial_counts = counts::are_partial(&session.cx);
            let report = Report { subjects, failure, has_partial_counts, has_stored_counts };
            output.write(page::render(&report).as_bytes())
        }
        None => print(|out| subjects.iter().try_for_each(|subject| write!(out, "{subject}"))),
    };
    written.and(ran)
}

fn unknown_function(wanted: &str, mut names: BTreeSet<String>) -> Failure {
    names.remove("");
    let mut listed: Vec<&str> = names.iter().take(LISTED_NAMES).map(String::as_str).collect();
    listed.extend((names.len() > LISTED_NAMES).then_some("..."));
    let listed = if listed.is_empty() { "none" } else { &listed.join(", ") };
    Failure::usage(format_args!("no function is called {wanted}; the program has {listed}"))
}
