//! Declarations, and `for` statements, whose heads may hold one.

use oxc_allocator::ArenaBox;
use oxc_ast::ast::*;
use oxc_span::GetSpan;

use super::MISPLACED_AWAIT;
use super::parser::{Context, Parsed, Parser};
use super::token::{Kind, Token, Word};

type Variables<'a> = ArenaBox<'a, VariableDeclaration<'a>>;

impl<'a> Parser<'a> {
    /// Parses a declaration, if one starts here. Its span begins at `start`.
    #[inline]
    pub(super) fn declaration(&mut self, start: u32) -> Parsed<Option<Declaration<'a>>> {
        if self.is_typescript
            && let Some(declaration) = self.typescript_declaration(start)?
        {
            return Ok(Some(declaration));
        }
        if self.at(Word::Function) || self.at_async_function() {
            let function = self.function(start, FunctionType::FunctionDeclaration)?;
            return Ok(Some(Declaration::FunctionDeclaration(function)));
        }
        if self.at(Word::Class) {
            let class = self.class(start, ClassType::ClassDeclaration)?;
            return Ok(Some(Declaration::ClassDeclaration(class)));
        }
        let Some(kind) = self.variable_kind() else { return Ok(None) };
        let mut variables = self.variables(kind)?;
        self.require_initializers(&variables)?;
        self.end_statement()?;
        variables.span = self.since(start);
        Ok(Some(Declaration::VariableDeclaration(variables)))
    }

    pub(super) fn at_let_declaration(&self) -> bool {
        let next = self.peek().kind;
        next.is_identifier() || matches!(next, Kind::BracketOpen | Kind::BraceOpen)
    }

    /// Whether a token is a `using` that a name follows on its line.
    fn is_using(&self, token: Token) -> bool {
        self.is_name(token, "using") && {
            let next = self.lexer.token(token.end);
            next.kind.is_identifier() && !next.is_on_new_line
        }
    }

    /// The kind of the variables whose declaration starts here, if one does.
    #[inline]
    fn variable_kind(&self) -> Option<VariableDeclarationKind> {
        Some(match self.token.kind {
            Kind::Reserved(Word::Var) => VariableDeclarationKind::Var,
            Kind::Reserved(Word::Const) => VariableDeclarationKind::Const,
            Kind::Let if self.at_let_declaration() => VariableDeclarationKind::Let,
            Kind::Name if self.is_using(self.token) => VariableDeclarationKind::Using,
            Kind::Await if self.context.can_await => {
                let next = self.peek();
                (!next.is_on_new_line && self.is_using(next))
                    .then_some(VariableDeclarationKind::AwaitUsing)?
            }
            _ => return None,
        })
    }

    #[inline(never)]
    fn variables(&mut self, kind: VariableDeclarationKind) -> Parsed<Variables<'a>> {
        let start = self.advance().start;
        if kind.is_await() {
            self.advance();
        }
        let mut declarators = oxc_allocator::ArenaVec::with_capacity_in(1, self);
        loop {
            let start = self.token.start;
            let pattern = self.pattern()?;
            if kind.is_using() && !pattern.is_binding_identifier() {
                return self.fail("A using declaration cannot have a pattern", pattern.span());
            }
            let is_definite =
                self.is_typescript && !self.token.is_on_new_line && self.eat(Kind::Bang);
            let annotation = self.annotation()?;
            let value = self.after(Kind::EQUALS, Self::assignment)?;
            let declarator = VariableDeclarator::new(
                self.since(start),
                pattern,
                annotation,
                value,
                is_definite,
                self,
            );
            self.meter.push(&mut declarators, declarator);
            if !self.eat(Kind::Comma) {
                break;
            }
        }
        Ok(VariableDeclaration::boxed(self.since(start), kind, declarators, false, self))
    }

    fn require_initializers(&mut self, variables: &VariableDeclaration<'a>) -> Parsed<()> {
        for declarator in variables.declarations.iter().filter(|item| item.init.is_none()) {
            let message = match variables.kind {
                _ if self.context.is_ambient => break,
                _ if !declarator.id.is_binding_identifier() => {
                    "Missing initializer in destructuring declaration"
                }
                VariableDeclarationKind::Var | VariableDeclarationKind::Let => continue,
                VariableDeclarationKind::Const => "Missing initializer in const declaration",
                _ => "Missing initializer in using declaration",
            };
            return self.fail(message, declarator.span);
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn for_statement(&mut self) -> Parsed<Statement<'a>> {
        let start = self.advance().start;
        if self.at(Kind::Await) && !self.context.can_await {
            self.has_plain_await = true;
            return self.fail(MISPLACED_AWAIT, self.token.span());
        }
        let is_await = self.eat(Kind::Await);
        self.expect(Kind::ParenOpen)?;
        let first = self.token;
        let init = self.within(Context { refuses_in: true, ..self.context }, Self::for_init)?;
        let is_of = self.at_name("of");
        match init {
            Some(init) if is_of || (self.at(Word::In) && !is_await) => {
                let is_bare_async = first.kind == Kind::Async && first.end == self.previous_end;
                let is_let = first.kind == Kind::Let && init.is_expression();
                if is_of && (is_let || (is_bare_async && !is_await)) {
                    let message = "The left-hand side of a for-of loop may not be 'let' or 'async'";
                    return self.fail(message, first.span());
                }
                let left = self.for_target(init, is_of)?;
                self.for_each(start, left, is_of, is_await)
            }
            _ if is_await => self.unexpected(),
            init => self.counting_for(start, init),
        }
    }

    fn for_init(&mut self) -> Parsed<Option<ForStatementInit<'a>>> {
        // `for (using of items)` assigns to a variable called `using`.
        let is_using_of = self.at_name("using") && self.is_name(self.peek(), "of") && {
            let third = self.lexer.token(self.peek().end).kind;
            !matches!(third, Kind::EQUALS | Kind::Semicolon | Kind::Colon)
        };
        match self.variable_kind() {
            Some(kind) if !is_using_of => {
                Ok(Some(ForStatementInit::VariableDeclaration(self.variables(kind)?)))
            }
            _ => self.when(!self.at(Kind::Semicolon), |this| this.expression().map(Into::into)),
        }
    }

    fn for_target(
        &mut self,
        init: ForStatementInit<'a>,
        is_of: bool,
    ) -> Parsed<ForStatementLeft<'a>> {
        let ForStatementInit::VariableDeclaration(variables) = init else {
            let message = "Invalid left-hand side in for-loop";
            return self.assignment_target(init.into_expression(), message).map(Into::into);
        };
        if variables.declarations.len() != 1 {
            return self.fail("The loop must have a single binding", variables.span);
        }
        if variables.kind.is_using() && !is_of {
            return self.fail("A for-in loop cannot have a using declaration", variables.span);
        }
        Ok(ForStatementLeft::VariableDeclaration(variables))
    }

    fn for_each(
        &mut self,
        start: u32,
        left: ForStatementLeft<'a>,
        is_of: bool,
        is_await: bool,
    ) -> Parsed<Statement<'a>> {
        self.advance();
        let right = if is_of { self.assignment()? } else { self.expression()? };
        self.expect(Kind::ParenClose)?;
        let body = self.substatement()?;
        Ok(match is_of {
            true => Statement::new_for_of_statement(
                self.since(start),
                is_await,
                left,
                right,
                body,
                self,
            ),
            false => Statement::new_for_in_statement(self.since(start), left, right, body, self),
        })
    }

    fn counting_for(
        &mut self,
        start: u32,
        init: Option<ForStatementInit<'a>>,
    ) -> Parsed<Statement<'a>> {
        self.expect(Kind::Semicolon)?;
        if let Some(ForStatementInit::VariableDeclaration(variables)) = &init {
            self.require_initializers(variables)?;
        }
        let test = self.when(!self.at(Kind::Semicolon), Self::expression)?;
        self.expect(Kind::Semicolon)?;
        let update = self.when(!self.at(Kind::ParenClose), Self::expression)?;
        self.expect(Kind::ParenClose)?;
        let body = self.substatement()?;
        Ok(Statement::new_for_statement(self.since(start), init, test, update, body, self))
    }
}
