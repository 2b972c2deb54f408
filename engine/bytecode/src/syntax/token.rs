//! The kinds of token.

use oxc_span::Span;
use oxc_syntax::operator::{AssignmentOperator, BinaryOperator, LogicalOperator};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    End,
    Invalid(Flaw),
    /// A word that is no keyword, or that has an escape. The parser knows most contextual keywords by
    /// their text.
    Name,
    PrivateName,
    Number,
    BigInt,
    String,
    /// The text of a template up to a `${`.
    TemplateHead,
    /// The text of a template up to its closing backtick.
    TemplateTail,

    Async,
    Await,
    Let,
    Yield,
    Reserved(Word),

    ParenOpen,
    ParenClose,
    BracketOpen,
    BracketClose,
    BraceOpen,
    BraceClose,
    Arrow,
    At,
    Bang,
    Colon,
    Comma,
    Decrement,
    Dot,
    Ellipsis,
    Increment,
    Question,
    QuestionDot,
    Semicolon,
    Tilde,
    Binary(BinaryOperator),
    Logical(LogicalOperator),
    Assignment(AssignmentOperator),
}

impl Kind {
    pub(super) const EQUALS: Self = Self::Assignment(AssignmentOperator::Assign);
    pub(super) const LESS: Self = Self::Binary(BinaryOperator::LessThan);
    /// Always one character, until the parser knows that it is in no type.
    pub(super) const GREATER: Self = Self::Binary(BinaryOperator::GreaterThan);
    pub(super) const SHIFT_LEFT: Self = Self::Binary(BinaryOperator::ShiftLeft);
    pub(super) const PLUS: Self = Self::Binary(BinaryOperator::Addition);
    pub(super) const MINUS: Self = Self::Binary(BinaryOperator::Subtraction);
    pub(super) const STAR: Self = Self::Binary(BinaryOperator::Multiplication);
    pub(super) const SLASH: Self = Self::Binary(BinaryOperator::Division);
    pub(super) const SLASH_EQUALS: Self = Self::Assignment(AssignmentOperator::Division);
    pub(super) const BAR: Self = Self::Binary(BinaryOperator::BitwiseOR);
    pub(super) const AMPERSAND: Self = Self::Binary(BinaryOperator::BitwiseAnd);

    /// Whether it can be an identifier in some context.
    #[inline]
    pub(super) fn is_identifier(self) -> bool {
        matches!(self, Self::Name | Self::Async | Self::Await | Self::Let | Self::Yield)
    }

    /// Whether it can follow a dot.
    #[inline]
    pub(super) fn is_word(self) -> bool {
        self.is_identifier() || matches!(self, Self::Reserved(_))
    }

    #[inline]
    pub(super) fn is_template(self) -> bool {
        matches!(self, Self::TemplateHead | Self::TemplateTail)
    }

    pub(super) fn starts_key(self) -> bool {
        self.is_word()
            || matches!(
                self,
                Self::String | Self::Number | Self::BigInt | Self::BracketOpen | Self::PrivateName
            )
    }

    #[inline]
    pub(super) fn of_word(word: &str) -> Self {
        if !(2..=10).contains(&word.len()) || !word.as_bytes()[0].is_ascii_lowercase() {
            return Self::Name;
        }
        match word.as_bytes() {
            b"async" => Self::Async,
            b"await" => Self::Await,
            b"let" => Self::Let,
            b"yield" => Self::Yield,
            other => Word::parse(other).map_or(Self::Name, Self::Reserved),
        }
    }
}

/// Why some text is no token.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    Character,
    Escape,
    Number,
    /// A string that its line does not close.
    OpenString,
    /// A comment or a template that the source does not close.
    Unfinished,
    /// The meter has stopped the compilation.
    Stopped,
}

macro_rules! words {
    ($($word:ident $text:literal)*) => {
        /// The words that are never identifiers.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Word {
            $($word),*
        }

        impl Word {
            #[inline]
            fn parse(word: &[u8]) -> Option<Self> {
                match word {
                    $($text => Some(Self::$word),)*
                    _ => None,
                }
            }
        }
    };
}

words! {
    Break b"break" Case b"case" Catch b"catch" Class b"class" Const b"const" Continue b"continue"
    Debugger b"debugger" Default b"default" Delete b"delete" Do b"do" Else b"else" Enum b"enum"
    Export b"export" Extends b"extends" False b"false" Finally b"finally" For b"for"
    Function b"function" If b"if" Import b"import" In b"in" Instanceof b"instanceof" New b"new"
    Null b"null" Return b"return" Super b"super" Switch b"switch" This b"this" Throw b"throw"
    True b"true" Try b"try" Typeof b"typeof" Var b"var" Void b"void" While b"while" With b"with"
}

impl From<Word> for Kind {
    #[inline]
    fn from(word: Word) -> Self {
        Self::Reserved(word)
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
    pub is_on_new_line: bool,
    /// Whether its value differs from its text, by a backslash or a template's carriage return.
    pub has_escape: bool,
}

impl Token {
    #[inline]
    pub(super) fn span(self) -> Span {
        Span::new(self.start, self.end)
    }
}
