//! What scripts leave in profiles, and how claims made from a profile are linked.

use std::sync::Arc;

use seawall_bytecode::profile::{Access, Known, PropertyCase, Receiver, SiteProfile};
use seawall_bytecode::{Goal, SiteId, Source};
use seawall_code::{Code, Entry, Link, LinkId, LinkReceiver, Tier};
use seawall_heap::HeapOptions;
use seawall_layout::object::Slot;
use seawall_vm::function::Template;
use seawall_vm::link::LinkTable;
use seawall_vm::prelude::*;
use seawall_vm::profile;

fn in_isolate<T>(body: impl FnOnce(&mut Context) -> Completion<T>) -> T {
    // SAFETY: the test swaps no isolate, nor any part of one.
    let mut cx = unsafe {
        Context::new(Arc::default(), seawall_builtins::library(), HeapOptions::default())
    }
    .unwrap();
    cx.enter(body).expect("nothing is thrown")
}

fn run(cx: &mut Context, script: &str) -> Completion<Value> {
    let unit = cx.compile(&Source::new("test.js", script, Goal::Script))?;
    cx.run_script(&unit)
}

/// Runs a script that declares `f`.
fn load(cx: &mut Context, script: &str) -> Completion<Template> {
    run(cx, script)?;
    let function = run(cx, "f")?;
    Ok(Template::of(cx, function).expect("f is a closure"))
}

/// The cases of all the function's property sites.
fn cases(cx: &mut Context, template: Template) -> Completion<Vec<(SiteId, PropertyCase)>> {
    let function = template.id(cx);
    let profile = profile::collect(cx, template, profile::Reach::FULL)?.profile;
    let mut cases = Vec::new();
    for (&pc, site) in &profile.functions[&function].sites {
        if let SiteProfile::Property(property) = site {
            assert!(!property.has_others, "{pc:?} saw what it cannot cache");
            cases.extend(property.cases.iter().map(|&case| (SiteId { function, pc }, case)));
        }
    }
    Ok(cases)
}

fn accesses(script: &str) -> Vec<Access> {
    let cases = in_isolate(|cx| load(cx, script).and_then(|template| cases(cx, template)));
    cases.into_iter().map(|(_, case)| case.access).collect()
}

/// Code that makes the claim of one case, behind link 1.
fn code_claiming(site: SiteId, case: PropertyCase) -> Code {
    let Receiver::Object(id, kind) = case.receiver else { panic!("{case:?} has no shape") };
    let receiver = LinkReceiver::Shape(LinkId(1));
    let claim = Link::Resolved { receiver, site, key: None, access: case.access };
    Code {
        function: site.function,
        entry: Entry::Call,
        tier: Tier::Speculative,
        is_metered: false,
        body: seawall_code::Body::Machine(Vec::new()),
        links: vec![Link::Assumptions, Link::Shape { id, kind }, claim],
        exits: Vec::new(),
        exit_states: Vec::new(),
        call_sites: Vec::new(),
    }
}

#[test]
fn instances_of_one_constructor_have_one_shape_with_every_field_inline() {
    let seen = accesses(
        "function Wide() { for (const key of 'abcdefghijklmnopqrst') this[key] = 0; }
         function f(wide) { return wide.u; }
         for (let i = 0; i < 100; i++) { const wide = new Wide(); wide.u = i; f(wide); }",
    );
    assert_eq!(seen, [Access::Own(Slot::Inline(16 + 20 * 8))]);
}

#[test]
fn a_method_that_is_replaced_during_setup_stays_a_constant() {
    let seen = accesses(
        "class Shape { area() {} }
         function f(shape) { return shape.area; }
         f(new Shape());
         Shape.prototype.area = function () {};
         Object.prototype.helper = Function.prototype.helper = f;
         f(new Shape());",
    );
    assert!(matches!(seen[..], [Access::Constant(Known::Closure(_))]), "{seen:?}");
}

#[test]
fn a_global_that_keeps_changing_lives_in_a_box() {
    let seen =
        accesses("var count = 0; function f() { count++; } for (let i = 0; i < 9; i++) f();");
    assert_eq!(seen, [Access::Boxed; 2]);
}

#[test]
fn a_claim_is_linked_in_another_isolate_until_it_stops_being_true() {
    const LIBRARY: &str = "class Shape { area() {} } function f(shape) { return shape.area; }";
    let code = in_isolate(|cx| {
        let template = load(cx, LIBRARY)?;
        run(cx, "f(new Shape())")?;
        let (site, case) = cases(cx, template)?[0];
        Ok(code_claiming(site, case))
    });
    in_isolate(|cx| {
        let template = load(cx, LIBRARY)?;
        let table = LinkTable::new(cx, &code, template)?.expect("the function is loaded");
        assert!(!table.fill(cx, &code, None)?.is_complete);

        let method = run(cx, "f(new Shape())")?;
        assert!(table.fill(cx, &code, None)?.is_complete);
        assert_eq!(table.get(cx, LinkId(2)), method);

        run(cx, "var original = Shape.prototype.area; Shape.prototype.area = () => 0")?;
        assert_eq!(table.get(cx, LinkId(1)).bits(), 0);
        assert!(!table.fill(cx, &code, None)?.is_complete);

        run(cx, "Shape.prototype.area = original")?;
        assert!(table.fill(cx, &code, None)?.changed);
        Ok(())
    });
}

#[test]
fn a_saved_profile_does_not_take_a_last_value_for_a_constant() {
    let (function, saved) = in_isolate(|cx| {
        let template = load(cx, "var tree = {}; function f() { return tree; } f(); tree = null;")?;
        Ok((template.id(cx), profile::collect_all(cx, &[template])?))
    });
    let Some(SiteProfile::Property(load)) = saved.functions[&function].sites.values().next() else {
        panic!("{saved:?} has no load");
    };
    assert_eq!(load.cases[0].access, Access::Boxed);
}
