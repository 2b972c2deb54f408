//! Which patterns are errors, with no flag, with `u` and with `v`.

use seawall_regexp::check;

use crate::{compile, flags, utf16};

/// Each pattern follows the grammars that accept it.
const PATTERNS: &str = r"
    -uv (?:) -uv (?i-s:a) -uv (?-m:a) -uv (?i-:a) -uv a{1,2}? -uv \0 -uv \cA -uv \/ -uv (a)\1 -uv \1(a)
    -uv \k<a>(?<a>.) -uv [\b] -uv [\-] -uv [^] -uv [] -uv \u{10FFFF} -uv \p{Lu} -uv \P{sc=Greek}
    ... (?-:a) ... (?ii:a) ... (?i-i:a) ... (?g:a) ... (?i) ... (? ... (?<a ... (?<1>.) ... (?<a>?:)
    ... * ... a** ... ^* ... \b+ ... {1} ... a{2,1} ... (?<=a)* ... [b-a] ... [a ... a) ... (a ... \
    ... (?<a>.)\k ... (?<a>.)\k<b> ... (?<a>.)[\k] ... [\
    -.. (?=a)* -.. { -.. } -.. ] -.. a{1 -.. a{,1} -.. \1 -.. \8 -.. \01 -.. \c -.. [\c] -.. [\c1] -.. \x1
    -.. \u12 -.. \u{110000} -.. \- -.. \a -.. \k -.. \k<a> -.. [\B] -.. [\1] -.. [\d-a] -.. \p -.. \p{Lu
    -.. \p{lu} -.. \p{sc} -.. \p{} -.. \P{RGI_Emoji} -.. [^\p{RGI_Emoji}] -.. [^\q{ab}] -.. [^\q{}] -.. \q{a}
    -u. [(] -u. [a-] -u. [-a] -u. [a&&&b] -u. [a&&] -u. [ab&&c] -u. [a-c&&b] -u. [a!!] -u. [[] -u. [|]
    -.v \p{RGI_Emoji} -.v [\q{ab|}] -.v [^\q{a|b}] -.v [\&] -.v [[a][b]] -.v [^\q{ab}&&a]
    -uv [a&&b&&c] -uv [a&b] ..v [a--b] ..v [b--\q{ab}--\d] ... [a--b&&c] ... [^a\q{ab}--b]";

#[test]
fn each_grammar_accepts_its_own_patterns() {
    let words: Vec<&str> = PATTERNS.split_whitespace().collect();
    for &[grammars, pattern] in words.as_chunks().0 {
        for (letter, verdict) in ["", "u", "v"].into_iter().zip(grammars.chars()) {
            let (units, flags) = (utf16(pattern), flags(letter));
            assert_eq!(check(&units, flags).is_ok(), verdict != '.', "/{pattern}/{letter}");
            assert_eq!(compile(&units, flags, true).map(drop), check(&units, flags));
        }
    }
}
