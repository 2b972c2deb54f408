//! The options that a package's user gives, by their names in Python.

use std::fmt::Display;
use std::str::FromStr;
use std::time::{Duration, UNIX_EPOCH};

use bytesize::ByteSize;
use seawall::{CallOptions, Limits, Meter};

use crate::failure::Failure;
use crate::wire::Data;

const METERS: [(&str, Meter); 3] = [
    ("max_sent", Meter::SentBytes),
    ("max_received", Meter::ReceivedBytes),
    ("max_decompressed", Meter::DecompressedBytes),
];

/// How a language spells names and counts time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// `cpu_time`, in seconds.
    Python,
    /// `cpuTime`, in milliseconds.
    JavaScript,
}

impl Dialect {
    fn letters(self, name: &str) -> impl Iterator<Item = char> {
        let mut starts_word = false;
        name.chars().filter_map(move |letter| {
            let is_gap = letter == '_' && self == Self::JavaScript;
            let is_capital = std::mem::replace(&mut starts_word, is_gap);
            (!is_gap).then(|| if is_capital { letter.to_ascii_uppercase() } else { letter })
        })
    }

    pub(crate) fn spell(self, name: &str) -> String {
        self.letters(name).collect()
    }

    fn time_unit(self) -> (f64, &'static str) {
        match self {
            Self::Python => (1.0, "a number of seconds, or a time such as \"250ms\""),
            Self::JavaScript => (1e3, "a number of milliseconds, or a time such as \"2s\""),
        }
    }

    pub(crate) fn of_time(self, time: Duration) -> Data {
        Data::Number(time.as_secs_f64() * self.time_unit().0)
    }
}

/// Those that have yet to be taken. Any that is left at the end is an error.
pub struct Options {
    left: Vec<(String, Data)>,
    pub dialect: Dialect,
}

/// The limits of an engine or of a call, with the ones that [`Limits`] does not show.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub limits: Limits,
    pub max_received: u64,
}

impl Default for Bounds {
    fn default() -> Self {
        Self { limits: Limits::default(), max_received: 256 << 20 }
    }
}

impl Options {
    pub fn new(given: Data, dialect: Dialect) -> Result<Self, Failure> {
        let mut left = match given {
            Data::Fields(fields) => fields,
            Data::Undefined | Data::Null => Vec::new(),
            _ => return Err(Failure::Type("the options must be an object".to_owned())),
        };
        left.retain(|(_, value)| *value != Data::Undefined);
        Ok(Self { left, dialect })
    }

    fn find(&mut self, name: &str) -> Option<(String, Data)> {
        let is_it = |(given, _): &(String, _)| given.chars().eq(self.dialect.letters(name));
        self.left.iter().position(is_it).map(|position| self.left.swap_remove(position))
    }

    /// `null` is as good as leaving it out.
    pub fn take<T>(
        &mut self,
        name: &str,
        expected: &str,
        convert: impl FnOnce(Data) -> Option<T>,
    ) -> Result<Option<T>, Failure> {
        let given = self.find(name).filter(|(_, value)| !value.is_nullish());
        given.map(|(name, value)| convert(value).ok_or_else(|| wrong(&name, expected))).transpose()
    }

    pub fn flag(&mut self, name: &str) -> Result<Option<bool>, Failure> {
        self.take(name, "a boolean", |it| matches!(it, Data::Boolean(_)).then(|| it.is_true()))
    }

    pub fn texts(&mut self, name: &str) -> Result<Option<Vec<String>>, Failure> {
        self.take(name, "a list of strings", Data::texts)
    }

    pub fn named_texts(&mut self, name: &str) -> Result<Vec<(String, String)>, Failure> {
        Ok(self.take(name, "a mapping of strings", Data::named_texts)?.unwrap_or_default())
    }

    pub fn parsed<T: FromStr<Err: Display>>(&mut self, name: &str) -> Result<Option<T>, Failure> {
        let parsed = self.take(name, "a string", Data::text)?.map(|text| text.parse());
        parsed.transpose().map_err(|error| self.refusal(name, error))
    }

    pub fn refusal(&self, name: &str, reason: impl Display) -> Failure {
        Failure::Value(format!("{}: {reason}", self.dialect.spell(name)))
    }

    /// The inner `None` is no limit, which `null` and infinity ask for.
    fn limit<T>(
        &mut self,
        name: &str,
        expected: &str,
        convert: impl FnOnce(Data) -> Option<T>,
    ) -> Result<Option<Option<T>>, Failure> {
        match self.find(name) {
            None => Ok(None),
            Some((_, Data::Null | Data::Number(f64::INFINITY))) => Ok(Some(None)),
            Some((name, value)) => {
                convert(value).map(|it| Some(Some(it))).ok_or_else(|| wrong(&name, expected))
            }
        }
    }

    fn time(&mut self, name: &str) -> Result<Option<Option<Duration>>, Failure> {
        let (per_second, expected) = self.dialect.time_unit();
        self.limit(name, expected, |given| match given {
            Data::Number(number) => Duration::try_from_secs_f64(number / per_second).ok(),
            given => humantime::parse_duration(&given.text()?).ok(),
        })
    }

    fn size(&mut self, name: &str) -> Result<Option<Option<u64>>, Failure> {
        self.limit(name, "a number of bytes, or a size such as \"64MiB\"", |given| match given {
            Data::Text(text) => text.parse().ok().map(|ByteSize(bytes)| bytes),
            given => given.count(),
        })
    }

    fn count(&mut self, name: &str) -> Result<Option<Option<u64>>, Failure> {
        self.limit(name, "a whole number", |given| given.count())
    }

    /// Those that were given, and otherwise the `default` ones.
    pub fn bounds(&mut self, default: Bounds) -> Result<Bounds, Failure> {
        let Bounds { mut limits, mut max_received } = default;
        let narrow = |limit: Option<u64>| limit.map(|most| most as usize);
        limits = self.time("timeout")?.map_or(limits, |it| limits.timeout(it));
        limits = self.time("cpu_time")?.map_or(limits, |it| limits.cpu_time(it));
        limits = self.size("memory")?.map_or(limits, |it| limits.memory(narrow(it)));
        limits = self.count("fuel")?.map_or(limits, |it| limits.fuel(it));
        let pending = self.count("pending_host_calls")?;
        limits = pending.map_or(limits, |it| limits.pending_host_calls(narrow(it)));
        limits =
            self.count("max_requests")?.map_or(limits, |it| limits.traffic(Meter::Requests, it));
        for (name, meter) in METERS {
            let Some(most) = self.size(name)? else { continue };
            limits = limits.traffic(meter, most);
            if meter == Meter::ReceivedBytes {
                max_received = most.unwrap_or(u64::MAX);
            }
        }
        Ok(Bounds { limits, max_received })
    }

    /// Takes all that one call or one load can be given.
    pub fn of_call(mut self, default: Bounds) -> Result<(CallOptions, Bounds), Failure> {
        let bounds = self.bounds(default)?;
        let mut call = CallOptions::new().limits(bounds.limits);
        if let Some(bytes) = self.size("console_bytes")? {
            call = call.console_bytes(bytes.map_or(usize::MAX, |bytes| bytes as usize));
        }
        call = self.parsed("locale")?.into_iter().fold(call, CallOptions::locale);
        call = self.parsed("time_zone")?.into_iter().fold(call, CallOptions::time_zone);
        for (name, value) in self.named_texts("env")? {
            call = call.env(name, value);
        }
        let now = self.take("now", "a date object from 1970 on", |given| match given {
            Data::Date(time) => Duration::try_from_secs_f64(time / 1e3).map(|_| time as u64).ok(),
            _ => None,
        })?;
        call = match (self.take("seed", "a whole number", |given| given.count())?, now) {
            (Some(seed), Some(now)) => {
                call.repeatable(seed, UNIX_EPOCH + Duration::from_millis(now))
            }
            (None, None) => call,
            _ => return Err(Failure::Type("seed and now must be given together".to_owned())),
        };
        self.finish().map(|()| (call, bounds))
    }

    pub fn finish(self) -> Result<(), Failure> {
        let unknown = |(name, _): &(String, _)| Failure::Type(format!("there is no option {name}"));
        self.left.first().map(unknown).map_or(Ok(()), Err)
    }
}

fn wrong(name: &str, expected: &str) -> Failure {
    Failure::Value(format!("{name} must be {expected}"))
}
