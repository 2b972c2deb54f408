//! What almost every builtin needs.

pub use seawall_heap::{Rooted, RootedVec};
pub use seawall_layout::{CellKind, KnownFunction, Value};

pub use crate::bigint::JsBigInt;
pub use crate::context::{Completion, Context, Root, Thrown};
pub use crate::convert::{Hint, MAX_SAFE_INTEGER};
pub use crate::error::ErrorKind;
pub use crate::handle::ValueExt;
pub use crate::key::{KeyKind, PropertyKey};
pub use crate::limits::Termination;
pub use crate::list::ValueList;
pub use crate::native::{Call, Group, Member, Native};
pub use crate::object::{Attributes, JsObject, Property, PropertyDescriptor};
pub use crate::realm::{Intrinsic, Realm, RealmSlot};
pub use crate::string::{FlatString, JsString, StringBuilder, Units};
pub use crate::symbol::{JsSymbol, SymbolKind};
pub use crate::{names, symbols};
