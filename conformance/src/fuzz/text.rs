//! Lets a short input stand for a long or deep text, on which work that is not linear shows.

/// What lies between two of these is repeated. Neither mark occurs in UTF-8.
const REPEAT: u8 = 0xFF;
/// In a repeated piece, the number of the repetition, which makes names that differ.
const COUNTER: u8 = 0xFE;

const REPETITIONS: usize = 1000;
const MAX_BYTES: usize = 64 << 10;

pub(super) fn expand(input: &[u8]) -> String {
    let mut text = Vec::new();
    let mut pieces = input.split(|&byte| byte == REPEAT).enumerate().peekable();
    while let Some((index, piece)) = pieces.next() {
        if index % 2 == 0 || pieces.peek().is_none() {
            text.extend(piece);
            continue;
        }
        let parts = Vec::from_iter(piece.split(|&byte| byte == COUNTER));
        for count in 0..REPETITIONS.min(MAX_BYTES / input.len()) {
            text.extend(parts.join(count.to_string().as_bytes()));
        }
    }
    String::from_utf8_lossy(&text).into_owned()
}

/// The input for a template in which `«` and `»` enclose what is repeated, and `№` is the counter.
pub(super) fn repeating(template: &str) -> Vec<u8> {
    let encode = |letter: char| match letter {
        '«' | '»' => vec![REPEAT],
        '№' => vec![COUNTER],
        _ => letter.to_string().into_bytes(),
    };
    template.chars().flat_map(encode).collect()
}
