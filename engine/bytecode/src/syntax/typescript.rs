//! The declarations that only TypeScript has.

use oxc_allocator::ArenaBox;
use oxc_ast::ast::*;

use super::parser::{Context, Parsed, Parser};
use super::token::{Kind, Word};

impl<'a> Parser<'a> {
    /// Whether this contextual keyword is here, with a name after it on its line.
    pub(super) fn at_named(&self, keyword: &str) -> bool {
        self.at_name(keyword) && self.peek_on_line().is_some_and(Kind::is_identifier)
    }

    pub(super) fn at_abstract_class(&self) -> bool {
        self.is_typescript
            && self.at_name("abstract")
            && self.peek_on_line() == Some(Word::Class.into())
    }

    #[inline(never)]
    pub(super) fn typescript_declaration(&mut self, start: u32) -> Parsed<Option<Declaration<'a>>> {
        let declaration = match self.token.kind {
            Kind::Reserved(Word::Enum) => self.enumeration(start)?,
            Kind::Reserved(Word::Const) if self.peek().kind == Word::Enum.into() => {
                self.enumeration(start)?
            }
            Kind::Name => {
                match (self.text(self.token.span()), self.peek_on_line().unwrap_or(Kind::End)) {
                    ("abstract", Kind::Reserved(Word::Class)) => Declaration::ClassDeclaration(
                        self.class(start, ClassType::ClassDeclaration)?,
                    ),
                    ("interface", next) if next.is_identifier() => {
                        Declaration::TSInterfaceDeclaration(self.interface(start)?)
                    }
                    ("type", next) if next.is_identifier() && self.at_alias() => {
                        self.alias(start)?
                    }
                    ("namespace" | "module", next)
                        if next.is_identifier() && self.at_namespace() =>
                    {
                        let kind = match self.eat_name("module") || !self.eat(Kind::Name) {
                            true => TSNamespaceDeclarationKind::Module,
                            false => TSNamespaceDeclarationKind::Namespace,
                        };
                        Declaration::TSNamespaceDeclaration(self.namespace(start, kind)?)
                    }
                    ("module", Kind::String) => self.external_module(start)?,
                    ("global", Kind::BraceOpen) if self.context.is_ambient => {
                        let keyword = self.advance().span();
                        let block = self.module_block()?;
                        Declaration::new_ts_global_declaration(
                            self.since(start),
                            keyword,
                            block,
                            false,
                            self,
                        )
                    }
                    ("declare", next) if next.is_word() => return self.ambient(start),
                    _ => return Ok(None),
                }
            }
            _ => return Ok(None),
        };
        Ok(Some(declaration))
    }

    /// `type as T` is an expression.
    fn at_alias(&self) -> bool {
        matches!(self.lexer.token(self.peek().end).kind, Kind::EQUALS | Kind::LESS)
    }

    fn at_namespace(&self) -> bool {
        !self.is_name(self.peek(), "as") && !self.is_name(self.peek(), "satisfies")
    }

    /// Parses from `declare`, unless that turns out to be a variable.
    fn ambient(&mut self, start: u32) -> Parsed<Option<Declaration<'a>>> {
        let checkpoint = self.checkpoint();
        self.advance();
        let context = Context { is_ambient: true, ..self.context };
        let Some(mut declaration) =
            self.nested(|this| this.within(context, |this| this.declaration(start)))?
        else {
            self.rewind(checkpoint);
            return Ok(None);
        };
        *match &mut declaration {
            Declaration::VariableDeclaration(node) => &mut node.declare,
            Declaration::FunctionDeclaration(node) => &mut node.declare,
            Declaration::ClassDeclaration(node) => &mut node.declare,
            Declaration::TSTypeAliasDeclaration(node) => &mut node.declare,
            Declaration::TSInterfaceDeclaration(node) => &mut node.declare,
            Declaration::TSEnumDeclaration(node) => &mut node.declare,
            Declaration::TSExternalModuleDeclaration(node) => &mut node.declare,
            Declaration::TSNamespaceDeclaration(node) => &mut node.declare,
            Declaration::TSGlobalDeclaration(node) => &mut node.declare,
            Declaration::TSImportEqualsDeclaration(_) => return self.unexpected(),
        } = true;
        Ok(Some(declaration))
    }

    fn alias(&mut self, start: u32) -> Parsed<Declaration<'a>> {
        self.advance();
        let (id, parameters) = (self.binding_identifier()?, self.type_parameters()?);
        self.expect(Kind::EQUALS)?;
        let aliased = self.any_type()?;
        self.end_statement()?;
        Ok(Declaration::new_ts_type_alias_declaration(
            self.since(start),
            id,
            parameters,
            aliased,
            false,
            self,
        ))
    }

    pub(super) fn interface(
        &mut self,
        start: u32,
    ) -> Parsed<ArenaBox<'a, TSInterfaceDeclaration<'a>>> {
        self.advance();
        let (id, parameters) = (self.binding_identifier()?, self.type_parameters()?);
        let mut has_parent = self.eat(Word::Extends);
        while has_parent {
            self.skip_reference()?;
            has_parent = self.eat(Kind::Comma);
        }
        let body = TSInterfaceBody::boxed(self.skip(Self::skip_members)?, self.no_items(), self);
        Ok(TSInterfaceDeclaration::boxed(
            self.since(start),
            id,
            parameters,
            self.no_items(),
            body,
            false,
            self,
        ))
    }

    fn enumeration(&mut self, start: u32) -> Parsed<Declaration<'a>> {
        let is_const = self.eat(Word::Const);
        self.advance();
        let id = self.binding_identifier()?;
        let open = self.token.start;
        self.expect(Kind::BraceOpen)?;
        let members = self.list(Kind::BraceClose, Self::enum_member)?;
        let body = TSEnumBody::new(self.since(open), members, self);
        Ok(Declaration::new_ts_enum_declaration(self.since(start), id, body, is_const, false, self))
    }

    fn enum_member(&mut self) -> Parsed<TSEnumMember<'a>> {
        let start = self.token.start;
        let name = match self.property_key()? {
            (PropertyKey::StaticIdentifier(name), _) => TSEnumMemberName::Identifier(name),
            (PropertyKey::StringLiteral(name), false) => TSEnumMemberName::String(name),
            (PropertyKey::StringLiteral(name), true) => TSEnumMemberName::ComputedString(name),
            (PropertyKey::TemplateLiteral(name), _) if name.expressions.is_empty() => {
                TSEnumMemberName::ComputedTemplateString(name)
            }
            _ => {
                return self.fail(
                    "An enum member's name must be an identifier or a string",
                    self.since(start),
                );
            }
        };
        let value = self.after(Kind::EQUALS, Self::assignment)?;
        Ok(TSEnumMember::new(self.since(start), name, value, self))
    }

    /// Parses from the name.
    fn namespace(
        &mut self,
        start: u32,
        kind: TSNamespaceDeclarationKind,
    ) -> Parsed<ArenaBox<'a, TSNamespaceDeclaration<'a>>> {
        let id = self.binding_identifier()?;
        let body = if self.eat(Kind::Dot) {
            let inner = self.nested(|this| this.namespace(this.token.start, kind))?;
            TSNamespaceDeclarationBody::TSNamespaceDeclaration(inner)
        } else {
            self.module_block()
                .map(|block| TSNamespaceDeclarationBody::TSModuleBlock(self.boxed(block)))?
        };
        Ok(TSNamespaceDeclaration::boxed(self.since(start), id, body, kind, false, self))
    }

    fn external_module(&mut self, start: u32) -> Parsed<Declaration<'a>> {
        self.advance();
        let name = self.string()?;
        let block =
            self.when(self.at(Kind::BraceOpen), Self::module_block)?.map(|block| self.boxed(block));
        if block.is_none() {
            self.end_statement()?;
        }
        Ok(Declaration::new_ts_external_module_declaration(
            self.since(start),
            name,
            block,
            false,
            self,
        ))
    }

    fn module_block(&mut self) -> Parsed<TSModuleBlock<'a>> {
        let context = Context {
            is_in_namespace: true,
            is_ambient: self.context.is_ambient,
            ..Context::default()
        };
        let FunctionBody { span, directives, statements, .. } =
            self.within(context, Self::function_body)?.unbox();
        Ok(TSModuleBlock::new(span, directives, statements, self))
    }

    /// Parses `name = require("a")` or `name = a.b`, after an `import`.
    pub(super) fn import_alias(
        &mut self,
        start: u32,
        kind: ImportOrExportKind,
    ) -> Parsed<Declaration<'a>> {
        let id = self.binding_identifier()?;
        self.expect(Kind::EQUALS)?;
        let (first, name) = self.identifier()?;
        let target = if name == "require" && self.eat(Kind::ParenOpen) {
            let specifier = self.string()?;
            self.expect(Kind::ParenClose)?;
            TSModuleReference::new_external_module_reference(
                self.since(first.start),
                specifier,
                self,
            )
        } else {
            let mut path = TSTypeName::new_identifier_reference(first, name, self);
            while self.eat(Kind::Dot) {
                let part = self.identifier_name()?;
                path = TSTypeName::new_qualified_name(self.since(first.start), path, part, self);
            }
            match path {
                TSTypeName::QualifiedName(path) => TSModuleReference::QualifiedName(path),
                _ => TSModuleReference::new_identifier_reference(first, name, self),
            }
        };
        self.end_statement()?;
        Ok(Declaration::new_ts_import_equals_declaration(self.since(start), id, target, kind, self))
    }

    /// Parses `= value`, `as namespace name` or `import name = …`, if one follows an `export`.
    pub(super) fn typescript_export(&mut self, start: u32) -> Parsed<Option<Statement<'a>>> {
        if self.eat(Kind::EQUALS) {
            let value = self.assignment()?;
            self.end_statement()?;
            return Ok(Some(Statement::new_ts_export_assignment(self.since(start), value, self)));
        }
        if self.eat_name("as") {
            self.expect_name("namespace")?;
            let name = self.identifier_name()?;
            self.end_statement()?;
            return Ok(Some(Statement::new_ts_namespace_export_declaration(
                self.since(start),
                name,
                self,
            )));
        }
        self.when(self.at(Word::Import), |this| {
            this.note_module_syntax();
            let keyword = this.advance().start;
            let is_type = this.at_named("type") && this.eat(Kind::Name);
            let alias = this.import_alias(keyword, super::modules::kind_of(is_type))?;
            Ok(Statement::new_export_declaration(this.since(start), alias, this))
        })
    }
}
