//! The characters that JSON strings escape.

use seawall_vm::prelude::*;

use super::UNITS_PER_FUEL;

/// How many units at the start are neither a quote, a backslash nor a control character, nor a
/// surrogate if `STOPS_AT_SURROGATES`.
#[inline(always)]
pub(super) fn count_plain<const STOPS_AT_SURROGATES: bool>(units: Units<'_>) -> u32 {
    let is_special = |unit: u16| {
        unit < 0x20 || unit == 0x22 || unit == 0x5C || (STOPS_AT_SURROGATES && unit >> 11 == 0x1B)
    };
    let count = match units {
        Units::Utf16(units) => units.iter().take_while(|&&unit| !is_special(unit)).count(),
        Units::Latin1(bytes) => {
            let (words, rest) = bytes.as_chunks::<8>();
            for (index, word) in words.iter().enumerate() {
                let marks = mark_special_bytes(u64::from_le_bytes(*word));
                if marks != 0 {
                    return index as u32 * 8 + marks.trailing_zeros() / 8;
                }
            }
            words.len() * 8 + rest.iter().take_while(|&&byte| !is_special(byte.into())).count()
        }
    };
    count as u32
}

/// The lowest bit that is set is in the first special byte. Later bytes may be marked falsely.
#[inline(always)]
fn mark_special_bytes(word: u64) -> u64 {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    let below = |word: u64, bound: u64| word.wrapping_sub(ONES * bound) & !word;
    let marks = below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5C), 1);
    marks & (ONES * 0x80)
}

/// <https://tc39.es/ecma262/#sec-quotejsonstring>
#[inline]
pub(super) fn push_quoted(
    cx: &mut Context,
    output: &mut StringBuilder,
    string: JsString,
) -> Completion<()> {
    let (string, length) = (string.flatten(cx)?, string.len(cx));
    output.push(cx, b'"')?;
    let mut start = 0;
    loop {
        let end =
            start + count_plain::<true>(string.units(cx).slice(start as usize..length as usize));
        cx.work((1 + (end - start) / UNITS_PER_FUEL).into())?;
        output.push_range(cx, string, start..end)?;
        let Some(special) = string.units(cx).code_point_at(end as usize) else {
            return output.push(cx, b'"');
        };
        push_special(cx, output, special)?;
        start = end + if special > 0xFFFF { 2 } else { 1 };
    }
}

fn push_special(cx: &mut Context, output: &mut StringBuilder, code_point: u32) -> Completion<()> {
    let letter = match code_point {
        0x10000.. => return output.push_code_point(cx, code_point),
        0x08 => b'b',
        0x09 => b't',
        0x0A => b'n',
        0x0C => b'f',
        0x0D => b'r',
        0x22 | 0x5C => code_point as u8,
        _ => return output.push_str(cx, &format!("\\u{code_point:04x}")),
    };
    output.push_latin1(cx, &[b'\\', letter])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_and_units_stop_at_the_same_place() {
        for byte in 0..=u8::MAX {
            for position in 0..11 {
                let mut bytes = *b"!#]\xA2\xDC\x80\xFF[ abc\"";
                bytes[position] = byte;
                let units = bytes.map(u16::from);
                assert_eq!(
                    count_plain::<true>(Units::Latin1(&bytes)),
                    count_plain::<true>(Units::Utf16(&units))
                );
            }
        }
    }
}
