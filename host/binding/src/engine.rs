//! Makes an engine of what a package's user has asked for.

use std::path::Path;
use std::sync::Arc;

use seawall::{Client, Engine, EngineBuilder, Extension, Handle, HostResult};

use crate::failure::Failure;
use crate::options::{Bounds, Options};
use crate::script::{EXTENSION, HostObject, Released, Unpacker};
use crate::wire::{Cursor, Data, Message, Token};
use crate::{Dialect, functions, http};

/// What an engine shares with all that comes of it.
pub struct Home {
    pub dialect: Dialect,
    pub bounds: Bounds,
    /// Whether a script can ask the package anything, beside logging.
    pub has_functions: bool,
    /// `None` unless it has classes.
    pub released: Option<Arc<Released>>,
}

impl Home {
    /// Takes over the host objects in what the package has written.
    #[inline]
    pub fn receive(&self, bytes: Vec<u8>) -> Message {
        let mut message = Message { bytes, ..Message::default() };
        if let Some(released) = &self.released {
            let mut cursor = Cursor::default();
            while !cursor.is_at_end(&message.bytes) {
                if let Token::Host { class, id } = cursor.next(&message.bytes) {
                    let released = Arc::clone(released);
                    message.objects.insert(id, Arc::new(HostObject { class, id, released }));
                }
            }
        }
        message
    }
}

/// `bytes` has the options, the functions, the names of the classes, whether there is a handler for `fetch`, and then
/// the name and the value of each global.
pub fn build(bytes: Vec<u8>, dialect: Dialect) -> Result<(Engine, Home), Failure> {
    let mut cursor = Cursor::default();
    let [options, listed, classes, has_handler] =
        std::array::from_fn(|_| Data::read(&mut cursor, &bytes));
    let (listed, classes) =
        (listed.items().unwrap_or_default(), classes.texts().unwrap_or_default());
    let mut options = Options::new(options, dialect)?;
    let home = Home {
        dialect,
        bounds: options.bounds(Bounds::default())?,
        has_functions: !listed.is_empty() || has_handler.is_true(),
        released: (!classes.is_empty()).then(Arc::default),
    };

    let safe = options.texts("safe_to_snapshot")?.unwrap_or_default();
    let mut extension = functions::add(Extension::new(EXTENSION), listed, &classes, safe)?;
    extension = add_globals(extension, home.receive(bytes), cursor);
    let types = options.take("types", "a string", Data::text)?;
    extension = types.into_iter().fold(extension, Extension::types);

    let mut builder = Engine::builder().limits(home.bounds.limits).extension(extension);
    builder = set_tiers(set_surroundings(builder, &mut options)?, &mut options)?;
    builder = http::answer_fetch(
        builder,
        http::Sender(client(&mut options)?, dialect),
        has_handler.is_true(),
    );
    options.finish().map(|()| (builder.build(), home))
}

fn add_globals(mut extension: Extension, message: Message, mut cursor: Cursor) -> Extension {
    let message = Arc::new(message);
    while let Some(path) = Data::read(&mut cursor, &message.bytes).text() {
        let (shared, start, name) = (Arc::clone(&message), cursor.clone(), path.clone());
        extension =
            extension.safe_to_snapshot(&path).value(&path, move |caller| -> HostResult<_> {
                // SAFETY: unpacking swaps no part of an isolate.
                let cx = unsafe { caller.context() };
                let value = Unpacker::new(cx, &shared, &mut start.clone()).value();
                let value = value.map_err(|error| error.of(&name).into_error(cx))?;
                Ok(Handle::new(cx, value))
            });
        Data::read(&mut cursor, &message.bytes);
    }
    extension
}

fn set_surroundings(
    mut builder: EngineBuilder,
    options: &mut Options,
) -> Result<EngineBuilder, Failure> {
    builder = options.parsed("locale")?.into_iter().fold(builder, EngineBuilder::locale);
    builder = options.parsed("time_zone")?.into_iter().fold(builder, EngineBuilder::time_zone);
    builder = options.texts("conditions")?.into_iter().fold(builder, EngineBuilder::conditions);
    for (name, value) in options.named_texts("env")? {
        builder = builder.env(name, value);
    }
    for (at, folder) in options.named_texts("mounts")? {
        if !Path::new(&folder).is_dir() {
            return Err(options.refusal("mounts", format_args!("{folder} is no folder")));
        }
        builder = builder.mount(folder, at);
    }
    Ok(builder)
}

fn set_tiers(mut builder: EngineBuilder, options: &mut Options) -> Result<EngineBuilder, Failure> {
    let is_known = |jit: &String| ["wasm", "native", "off"].contains(&jit.as_str());
    let jit =
        options.take("jit", r#""wasm", "native" or "off""#, |it| it.text().filter(is_known))?;
    builder = match jit.as_deref() {
        Some("native") => builder.native_jit(),
        jit => builder.jit(jit != Some("off")),
    };
    if options.flag("sandboxed_code_only")? == Some(true) {
        builder = builder.sandboxed_code_only();
    }
    if options.flag("exact_profiles")? == Some(true) {
        builder = builder.exact_profiles();
    }
    if options.flag("webassembly")? == Some(false) {
        builder = builder.without_webassembly();
    }
    Ok(builder)
}

fn client(options: &mut Options) -> Result<Client, Failure> {
    let hosts = options.texts("allow_net")?.unwrap_or_default();
    let client = hosts.iter().try_fold(Client::new(), |client, host| client.allow(host));
    let client = client.map_err(|error| options.refusal("allow_net", error))?;
    let certificates = options.take("certificates", "PEM text", Data::text)?;
    let client = certificates.iter().try_fold(client, |client, pem| client.trust(pem.as_bytes()));
    client.map_err(|error| options.refusal("certificates", error))
}
