//! The settings of `tsconfig.json` that change what a program does.

use bincode::{Decode, Encode};

/// The default is for a file that has no `tsconfig.json`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Encode, Decode)]
pub struct TypeScriptOptions {
    /// `useDefineForClassFields` is false.
    pub assigns_fields: bool,
    /// `verbatimModuleSyntax`: only what is marked `type` leaves an import or an export.
    pub keeps_imports: bool,
    /// `preserveConstEnums`: a const enum has an object, used or not.
    pub keeps_const_enums: bool,
    /// `isolatedModules`: to import a const enum is to run its module.
    pub isolates_modules: bool,
    /// `alwaysStrict`: scripts and CommonJS are strict too.
    pub is_always_strict: bool,
    /// It is a `.d.ts` file, which gives types and const enums, and throws if it is run.
    pub is_declaration_file: bool,
}

impl TypeScriptOptions {
    /// Applies tsc's defaults to the `compilerOptions` of a `tsconfig.json`, after `extends`.
    /// `flag` looks up a boolean, and `word` a string.
    pub fn from_compiler_options<'a>(
        flag: impl Fn(&str) -> Option<bool>,
        word: impl Fn(&str) -> Option<&'a str>,
    ) -> Self {
        let word = |name| word(name).map(str::to_ascii_lowercase);
        let target_has_fields = match word("target").as_deref() {
            Some("esnext") => true,
            Some(target) => target
                .strip_prefix("es")
                .and_then(|year| year.parse::<u32>().ok())
                .is_some_and(|year| year >= 2022),
            // The target is ES5, unless `module` is one of Node's.
            None => word("module").is_some_and(|module| module.starts_with("node")),
        };
        let is_set = |name| flag(name) == Some(true);
        let keeps_imports = is_set("verbatimModuleSyntax");
        let isolates_modules = keeps_imports || is_set("isolatedModules");
        Self {
            assigns_fields: !flag("useDefineForClassFields").unwrap_or(target_has_fields),
            keeps_imports,
            keeps_const_enums: isolates_modules || is_set("preserveConstEnums"),
            isolates_modules,
            is_always_strict: flag("alwaysStrict").unwrap_or(is_set("strict")),
            is_declaration_file: false,
        }
    }

    /// The form that an artifact stores. A bit keeps its meaning in every release.
    pub fn to_bits(self) -> u32 {
        u32::from(self.assigns_fields)
            | u32::from(self.keeps_imports) << 1
            | u32::from(self.keeps_const_enums) << 2
            | u32::from(self.isolates_modules) << 3
            | u32::from(self.is_always_strict) << 4
            | u32::from(self.is_declaration_file) << 5
    }

    pub fn from_bits(bits: u32) -> Self {
        let bit = |index: u32| bits & (1 << index) != 0;
        Self {
            assigns_fields: bit(0),
            keeps_imports: bit(1),
            keeps_const_enums: bit(2),
            isolates_modules: bit(3),
            is_always_strict: bit(4),
            is_declaration_file: bit(5),
        }
    }
}
