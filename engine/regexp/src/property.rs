//! What `\p{…}` names.

use icu_properties::props::{BasicEmoji, GeneralCategory, GeneralCategoryGroup, Script};
use icu_properties::script::ScriptWithExtensions;
use icu_properties::{CodePointMapData, CodePointSetData, EmojiSetData, PropertyParser};
use oxc_allocator::Allocator;
use oxc_regular_expression::ast::Term;
use oxc_regular_expression::{LiteralParser, Options};

use crate::class::Class;
use crate::set::{CharSet, MAX_CODE_POINT};
use crate::tree::Property;

static RECOMMENDED_EMOJI: &str = include_str!(concat!(env!("OUT_DIR"), "/emoji.txt"));

/// `text` is like `p{Lu}`. ICU4X knows more names than ECMA-262 allows, so oxc's lists decide.
pub(crate) fn parse(text: &str, allows_strings: bool) -> Option<Property> {
    let inside = text.get(1..)?.strip_prefix('{')?.strip_suffix('}')?;
    if !inside.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_=".contains(&byte)) {
        return None;
    }
    let (allocator, escape) = (Allocator::default(), format!("\\{text}"));
    let grammar = Some(if allows_strings { "v" } else { "u" });
    let pattern =
        LiteralParser::new(&allocator, &escape, grammar, Options::default()).parse().ok()?;
    let [Term::UnicodePropertyEscape(found)] = &pattern.body.body.first()?.body[..] else {
        return None;
    };
    Some(Property {
        name: found.name.to_string(),
        value: found.value.map(|value| value.to_string()),
        negated: found.negative,
        has_strings: found.strings,
    })
}

pub(crate) fn lookup(name: &str, value: Option<&str>) -> Option<Class> {
    let script = |value| PropertyParser::<Script>::new().get_strict(value);
    let characters: CharSet = match (name, value) {
        ("General_Category" | "gc", Some(value)) => {
            category(PropertyParser::<GeneralCategoryGroup>::new().get_strict(value)?)
        }
        ("Script" | "sc", Some(value)) => {
            CodePointMapData::<Script>::new().iter_ranges_for_value(script(value)?).collect()
        }
        (_, Some(value)) => {
            ScriptWithExtensions::new().get_script_extensions_ranges(script(value)?).collect()
        }
        ("Any", None) => CharSet::range(0, MAX_CODE_POINT),
        ("ASCII", None) => CharSet::range(0, 0x7F),
        ("Assigned", None) => category(GeneralCategoryGroup::Unassigned).complement(),
        ("space", None) => return lookup("White_Space", None),
        (_, None) => match CodePointSetData::new_for_ecma262(name.as_bytes()) {
            Some(set) => set.iter_ranges().collect(),
            None => return emoji(name),
        },
    };
    Some(characters.into())
}

fn category(group: GeneralCategoryGroup) -> CharSet {
    CodePointMapData::<GeneralCategory>::new().iter_ranges_for_group(group).collect()
}

/// The properties of strings. Of these ICU4X has only `Basic_Emoji`.
fn emoji(name: &str) -> Option<Class> {
    let is_wanted = |property: &str| name == property || name == "RGI_Emoji";
    let mut class = Class::default();
    if is_wanted("Basic_Emoji") {
        let basic = EmojiSetData::new::<BasicEmoji>().static_to_owned();
        let basic = basic.to_code_point_inversion_list_string_list();
        class.characters = basic.code_points().iter_ranges().collect();
        class.strings.extend(basic.strings().iter().map(code_points));
    }
    let all = RECOMMENDED_EMOJI.lines().map(code_points);
    class.strings.extend(all.filter(|emoji| sequence_property(emoji).is_some_and(is_wanted)));
    (!class.strings.is_empty()).then_some(class)
}

/// The property that a recommended emoji has, if it is a sequence.
fn sequence_property(emoji: &[u32]) -> Option<&'static str> {
    match emoji {
        _ if emoji.contains(&0x200D) => Some("RGI_Emoji_ZWJ_Sequence"),
        [.., 0x20E3] => Some("Emoji_Keycap_Sequence"),
        [.., 0xE007F] => Some("RGI_Emoji_Tag_Sequence"),
        [0x1F1E6..=0x1F1FF, _] => Some("RGI_Emoji_Flag_Sequence"),
        [_, 0x1F3FB..=0x1F3FF] => Some("RGI_Emoji_Modifier_Sequence"),
        _ => None,
    }
}

fn code_points(text: &str) -> Vec<u32> {
    text.chars().map(u32::from).collect()
}
