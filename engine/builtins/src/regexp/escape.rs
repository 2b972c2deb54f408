//! `RegExp.escape`

use seawall_vm::prelude::*;
use seawall_vm::string::is_white_space;

const SYNTAX_CHARACTERS: &str = r"^$\.*+?()[]{}|/";
const OTHER_PUNCTUATORS: &str = ",-=<>#&!%:;@~'`\"";
/// The escapes of the code points from 9 to 13.
const CONTROL_LETTERS: &[u8; 5] = b"tnvfr";

/// <https://tc39.es/ecma262/#sec-regexp.escape>
pub(super) fn escape(cx: &mut Context, call: Call) -> Completion<Value> {
    let Some(text) = call.argument(0).as_string() else {
        return Err(cx.value_error(call.argument(0), "is not a string"));
    };
    let (text, mut escaped, mut index) = (text.flatten(cx)?, StringBuilder::new(), 0);
    while let Some(code) = text.units(cx).code_point_at(index) {
        cx.work(1)?;
        let character = char::from_u32(code);
        let needs_number = character.is_none_or(|character| {
            index == 0 && character.is_ascii_alphanumeric()
                || OTHER_PUNCTUATORS.contains(character)
                || u16::try_from(code).is_ok_and(is_white_space)
        });
        match code {
            9..=13 => escaped.push_latin1(cx, &[b'\\', CONTROL_LETTERS[code as usize - 9]])?,
            ..=0xFF if needs_number => escaped.push_str(cx, &format!("\\x{code:02x}"))?,
            _ if needs_number => escaped.push_str(cx, &format!("\\u{code:04x}"))?,
            _ if character.is_some_and(|character| SYNTAX_CHARACTERS.contains(character)) => {
                escaped.push_latin1(cx, &[b'\\', code as u8])?;
            }
            _ => escaped.push_code_point(cx, code)?,
        }
        index += character.map_or(1, char::len_utf16);
    }
    Ok(escaped.finish(cx)?.into())
}
