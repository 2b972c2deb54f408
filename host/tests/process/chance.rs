//! A plugin's random numbers and clocks.

use std::collections::HashSet;
use std::io::Read;
use std::time::SystemTime;

use crate::*;

#[test]
fn no_two_processes_or_instances_draw_the_same_numbers() {
    let plugin = plugin();
    let draw = |instance: &mut Instance| instance.call::<f64>("random", &()).unwrap().to_ne_bytes();
    let mut used = plugin.instantiate().unwrap();
    draw(&mut used);
    let (mut reader, mut writer) = std::io::pipe().unwrap();
    let mut report = || {
        let fresh = [plugin.instantiate(), plugin.instantiate()].map(|it| draw(&mut it.unwrap()));
        writer.write_all([fresh[0], fresh[1], draw(&mut used)].as_flattened()).unwrap();
    };
    in_child(&mut report);
    in_child(&mut report);
    report();
    let mut numbers = [[0; 8]; 9];
    reader.read_exact(numbers.as_flattened_mut()).unwrap();
    assert_eq!(HashSet::from(numbers).len(), numbers.len());
}

#[test]
fn a_seed_ends_with_its_call() {
    let (plugin, seeded) = (plugin(), CallOptions::new().repeatable(7, SystemTime::UNIX_EPOCH));
    let [first, second] = [(); 2].map(|()| {
        let mut instance = plugin.instantiate().unwrap();
        [&CallOptions::new(), &seeded, &CallOptions::new()]
            .map(|options| instance.call_with::<f64>("random", &(), options).result.unwrap())
    });
    assert!(first[0] != second[0] && first[1] == second[1] && first[2] != second[2]);
}

#[test]
fn every_clock_ticks_in_100_microseconds() {
    let source = "
        const read = () => [performance.now(), performance.timeOrigin, new Event('a').timeStamp];
        const atLoad = read();
        export const handle = () => [atLoad, ...Array.from({ length: 200 }, read)].flat();";
    let mut instance = Engine::new().load("plugin.mjs", source).unwrap().instantiate().unwrap();
    for milliseconds in instance.call::<Vec<f64>>("handle", &()).unwrap() {
        assert_eq!((milliseconds * 1000.0).round() % 100.0, 0.0, "{milliseconds}");
    }
}

#[test]
fn calls_go_on_with_the_clock_of_their_top_level() {
    let source = "
        while (performance.now() < 40);
        const [loaded, origin] = [performance.now(), performance.timeOrigin];
        export const handle = () => [performance.now() - loaded, performance.timeOrigin - origin];";
    let plugin = Engine::new().load("plugin.mjs", source).unwrap();
    let call = |options: &CallOptions| -> (f64, f64) {
        plugin.instantiate().unwrap().call_with("handle", &(), options).result.unwrap()
    };
    let mut earlier = 0.0;
    // Enough for the snapshot to be primed.
    for _ in 0..100 {
        let (passed, origin_moved) = call(&CallOptions::new());
        assert!(passed >= earlier && origin_moved == 0.0);
        earlier = passed;
    }
    assert_eq!(call(&CallOptions::new().repeatable(0, SystemTime::UNIX_EPOCH)).0, 0.0);
}
