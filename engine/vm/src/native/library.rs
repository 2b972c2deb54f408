//! The numbering of all builtins, which every isolate of a process shares.

use rustc_hash::FxHashMap;
use seawall_layout::Value;

use super::table::{Content, Group, Member, Native};
use crate::realm::Intrinsic;

/// A group, and the index of each list's first function.
#[derive(Clone, Copy)]
pub(crate) struct Recipe {
    pub group: &'static Group,
    pub function: u32,
    pub statics: u32,
    pub members: u32,
    pub globals: u32,
}

/// How an intrinsic is made.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Group(Recipe),
    /// It is the function with this index, and is made without the object that holds it.
    Function(u32),
}

/// A set of builtins. A function's index depends only on the order of the groups.
pub struct Library {
    natives: Vec<Native>,
    recipes: Vec<Recipe>,
    sources: Vec<Option<Source>>,
    index_by_address: FxHashMap<usize, u32>,
}

impl Library {
    /// The function that `Function.prototype` is.
    pub(crate) const EMPTY_FUNCTION: u32 = 0;

    pub fn new(groups: impl IntoIterator<Item = &'static Group>) -> Self {
        let mut library = Self {
            natives: Vec::with_capacity(1024),
            recipes: Vec::with_capacity(128),
            sources: vec![None; Intrinsic::ALL.len()],
            index_by_address: FxHashMap::default(),
        };
        library.natives.push(Native::new("", 0, |_, _| Ok(Value::UNDEFINED)));
        groups.into_iter().for_each(|group| library.add_group(group));
        library
    }

    fn add_group(&mut self, group: &'static Group) {
        let function = self.native_count();
        self.natives.extend(group.function.map(|(_, native)| native));
        let statics = self.add_members(group.statics);
        let members = self.add_members(group.members);
        let globals = self.add_members(group.globals);
        let recipe = Recipe { group, function, statics, members, globals };
        for &native in group.natives {
            self.index_by_address.insert(address(native), self.native_count());
            self.natives.push(*native);
        }
        for intrinsic in
            group.function.map(|(function, _)| function).into_iter().chain(group.object)
        {
            self.add_source(intrinsic, Source::Group(recipe));
        }
        self.recipes.push(recipe);
    }

    fn add_members(&mut self, members: &[Member]) -> u32 {
        let first = self.native_count();
        for member in members {
            if let Some(intrinsic) = member.saved_as {
                self.add_source(intrinsic, Source::Function(self.native_count()));
            }
            self.natives.extend(member.natives());
        }
        first
    }

    fn add_source(&mut self, intrinsic: Intrinsic, source: Source) {
        let earlier = self.sources[intrinsic as usize].replace(source);
        debug_assert!(earlier.is_none(), "{intrinsic:?} is defined twice");
    }

    #[inline(always)]
    pub(crate) fn native(&self, index: u32) -> Option<&Native> {
        self.natives.get(index as usize)
    }

    pub(crate) fn native_count(&self) -> u32 {
        self.natives.len() as u32
    }

    pub(crate) fn index_of(&self, native: &'static Native) -> u32 {
        *self.index_by_address.get(&address(native)).expect("a `Group::natives` lists the function")
    }

    pub(crate) fn recipes(&self) -> &[Recipe] {
        &self.recipes
    }

    pub(crate) fn source(&self, intrinsic: Intrinsic) -> Option<Source> {
        self.sources[intrinsic as usize]
    }

    pub(crate) fn qualified_name(&self, index: u32) -> Option<String> {
        let native = self.native(index)?;
        let recipe =
            self.recipes.iter().find(|recipe| (recipe.statics..recipe.globals).contains(&index))?;
        let group = recipe.group;
        let tag = group.members.iter().find_map(|member| match member.content {
            Content::String(tag) if member.name == "[Symbol.toStringTag]" => Some(tag),
            _ => None,
        });
        let owner =
            group.function.map(|(_, function)| function.name).or(group.global_name).or(tag)?;
        let is_inherited =
            index >= recipe.members && (group.function.is_some() || group.global_name.is_none());
        let path = if is_inherited { ".prototype" } else { "" };
        let dot = if native.name.starts_with('[') { "" } else { "." };
        Some([native.prefix, owner, path, dot, native.name].concat())
    }
}

fn address(native: &'static Native) -> usize {
    std::ptr::from_ref(native).addr()
}
