import asyncio
import pickle
import traceback
from datetime import datetime, timedelta, timezone

import pytest
from conftest import load, python

import seawall

COUNTER = "let count = 0; export const add = () => ++count; export function spin() { for (;;); }"


def test_who_keeps_state(call):
    plugin = load(COUNTER)
    owners = [plugin, plugin.instantiate(), plugin.pool(1), plugin.pool(1, reuse=True)]
    assert [[call(owner.call, "add") for _ in range(2)] for owner in owners] == [[1, 1], [1, 2], [1, 1], [1, 2]]


def test_a_pool_takes_a_new_plugin():
    engine = seawall.Engine()
    old, new = (engine.load("a.mjs", f"export const version = () => {n}") for n in (1, 2))
    pool = old.pool(2, reuse=True)
    assert pool.call("version") == 1
    pool.replace(new)
    assert pool.call("version") == 2
    with pytest.raises(ValueError, match="its own engine"):
        pool.replace(load(COUNTER))
    with pytest.raises(ValueError, match="above 0"):
        old.pool(0)


def test_plugins_from_modules_files_and_artifacts(call, tmp_path):
    engine, entry, library = (
        seawall.Engine(timeout=100),
        "export { twice } from './b.ts'",
        "export const twice = (n: number) => 2 * n",
    )
    (tmp_path / "a.mjs").write_text(entry)
    (tmp_path / "b.ts").write_text(library)
    assert python("-m", "seawall", "build", "a.mjs", "--snapshot", "-o", "a.swl", cwd=tmp_path).returncode == 0
    artifact = (tmp_path / "a.swl").read_bytes()
    plugins = [
        call(engine.load, "a.mjs", entry, modules={"b.ts": library}),
        call(engine.load_file, tmp_path / "a.mjs", root=tmp_path),
        call(engine.load_file, tmp_path / "a.swl"),
        call(engine.load_artifact, artifact),
        call(engine.load_artifact, artifact, trusted=True),
    ]
    assert [plugin.call("twice", 21) for plugin in plugins] == [42] * 5
    for method, given in [(engine.load_file, tmp_path / "missing.mjs"), (engine.load_artifact, artifact[:100])]:
        with pytest.raises(seawall.LoadError):
            call(method, given)


def test_the_command(tmp_path):
    (tmp_path / "a.mjs").write_text("console.log(process.argv.slice(2)); process.exitCode = 7")
    ran = python("-m", "seawall", "run", "a.mjs", "tea", cwd=tmp_path)
    assert (ran.returncode, ran.stdout) == (7, "[ 'tea' ]\n")
    built = python("-m", "seawall", "build", "a.mjs", "--exe", "-o", "a", cwd=tmp_path)
    assert (built.returncode, "--runtime" in built.stderr) == (2, True)


def test_an_exception_has_the_scripts_stack(call):
    plugin = load("""export function f() {
        throw Object.assign(new RangeError("too many", { cause: new Error("why") }), { code: 7 }) }""")
    with pytest.raises(seawall.ScriptError) as caught:
        call(plugin.call, "f")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.name, error.message, error.data) == ("RangeError", "too many", {"code": 7})
    assert (error.frames[0].function, error.frames[0].file, error.frames[0].line) == ("f", "plugin.mts", 2)
    assert "RangeError: too many\n    at f (plugin.mts:2:" in "".join(traceback.format_exception(error))
    assert caught.value.__cause__.message == "why"


def test_other_failures(call):
    with pytest.raises(seawall.ScriptError, match=r"SyntaxError(.|\n)*a\.mjs:1:"):
        call(seawall.Engine().load, "a.mjs", "let let")
    plugin = load("export const quit = () => process.exit(3), any = () => Promise.any([Promise.reject(1)])")
    with pytest.raises(seawall.MissingExportError) as missing:
        call(plugin.call, "toString")
    with pytest.raises(seawall.ExitError) as exited:
        call(plugin.call, "quit")
    with pytest.raises(seawall.ScriptError) as gathered:
        call(plugin.call, "any")
    assert (missing.value.exports, exited.value.code, gathered.value.errors[0].data) == (["any", "quit"], 3, 1)


@pytest.mark.parametrize(
    ("limit", "cls"),
    [
        ({"timeout": timedelta(milliseconds=50)}, seawall.TimeLimitError),
        ({"cpu_time": "50ms"}, seawall.CpuLimitError),
        ({"fuel": 1000}, seawall.FuelLimitError),
        ({"memory": "8MiB"}, seawall.MemoryLimitError),
    ],
)
def test_each_limit_has_its_class(limit, cls, call):
    instance = load("export function f(grows) { for (const all = []; ; ) if (grows) all.push({}) }").instantiate()
    with pytest.raises(cls) as caught:
        call(instance.call, "f", "memory" in limit, **limit)
    assert isinstance(caught.value, seawall.LimitError) and caught.value.usage.time > 0
    assert instance.is_spent
    with pytest.raises(seawall.SpentError):
        call(instance.call, "f")


def test_a_calls_limits_go_over_the_engines(call):
    plugin = load("export function f() { let n = 0; while (n < 1e5) n++; return n }", fuel=10_000)
    with pytest.raises(seawall.FuelLimitError):
        call(plugin.call, "f", memory="32MiB")
    assert call(plugin.call, "f", fuel=None) == 100_000


def test_usage_and_logs(call):
    seen, report = [], seawall.Report()
    engine = seawall.Engine(console=lambda *log: seen.append(log), timeout=100)
    source = "console.log('top'); export function f() { console.error({ a: 1 }); setTimeout(f, 1e6) }"
    plugin = call(engine.load, "a.mjs", source, report=report)
    assert report.logs == [("info", "top")] and report.usage.fuel is None
    call(plugin.call, "f", report=report, fuel=10**9)
    assert report.logs == [("error", "{ a: 1 }")]
    assert report.usage.fuel > 0 and report.usage.peak_memory > 0 and report.usage.cancelled_timers == 1
    call(plugin.call, "f", console=None)
    assert seen == [("info", "top"), ("error", "{ a: 1 }")]


def test_a_console_that_raises_stops_the_script(call):
    with pytest.raises(ZeroDivisionError):
        call(load("export function f() { console.log(); for (;;); }").call, "f", console=lambda *_: 1 / 0)


def test_surroundings(call, tmp_path):
    (tmp_path / "note").write_text("tea")
    plugin = load(
        """import fs from "node:fs";
        export const f = () => [(1234.5).toLocaleString(), new Date(0).getHours(), process.env.WHO];
        export const g = () => [fs.readFileSync("/data/note", "utf8"), typeof WebAssembly];
        export const luck = () => [Math.random(), new Date()]""",
        **{"locale": "de-DE", "time_zone": "Asia/Tokyo", "env": {"WHO": "all"}, "mounts": {"/data": tmp_path}},
        **{"webassembly": False, "jit": "off"},
    )
    assert call(plugin.call, "f") == ["1.234,5", 9, "all"]
    assert call(plugin.call, "f", locale="en-GB", time_zone="UTC", env={"WHO": "one"}) == ["1,234.5", 0, "one"]
    assert call(plugin.call, "g") == ["tea", "undefined"]
    now = datetime(2026, 1, 1, 0, 0, 0, 1000, tzinfo=timezone.utc)
    first, second = (call(plugin.call, "luck", seed=1, now=now) for _ in range(2))
    assert first == second and first[1] == now


@pytest.mark.parametrize(
    ("options", "cls", "problem"),
    [
        ({"timout": 1}, TypeError, "no option timout"),
        ({"timeout": -1}, ValueError, "timeout must be a number of seconds"),
        ({"memory": "lots"}, ValueError, "memory must be"),
        ({"fuel": 1.5}, ValueError, "fuel must be a whole number"),
        ({"time_zone": "Mars/Base"}, ValueError, "time_zone"),
        ({"env": {"A": 1}}, ValueError, "env must be"),
    ],
)
def test_a_wrong_option_is_named(options, cls, problem, call):
    with pytest.raises(cls, match=problem):
        seawall.Engine(**options)
    with pytest.raises(cls, match=problem):
        call(load(COUNTER).call, "add", **options)


@pytest.mark.parametrize("given", [{"classes": [dict]}, {"globals": {1: 2}}, {"functions": {"f": 1}}])
def test_what_an_engine_cannot_register(given):
    with pytest.raises(TypeError):
        seawall.Engine(**given)


def test_a_repl(call):
    engine = seawall.Engine(timeout=100)
    repl = engine.repl(modules={"sum.ts": "export default (all: number[]) => all.reduce((a, b) => a + b)"})
    call(repl.set, "sales", [20, 22])
    call(repl.eval, "import sum from './sum.ts'")
    with pytest.raises(seawall.FuelLimitError):
        call(repl.eval, "sales.pop(); for (;;);", fuel=10_000)
    fork = call(repl.fork)
    assert call(fork.eval, "sales.push(8); await sum(sales)") == 50
    assert call(repl.eval_text, "({ total: sum(sales), sum })") == "{ total: 42, sum: [Function: default] }"
    with pytest.raises(seawall.ScriptError, match=r"cell\.ts:1"):
        call(repl.eval, "null.x", name="cell.ts")
    assert call(load(COUNTER).repl().eval, "add() + add()") == 3


def test_eval_and_close(call):
    with load(COUNTER).instantiate() as instance:
        call(instance.eval, "var kept = 20")
        assert (call(instance.eval, "Promise.resolve(kept + 1)"), instance.is_spent) == (21, False)
    with pytest.raises(seawall.SpentError, match="closed"):
        call(instance.eval, "1")


def test_types():
    assert "declare const REGION" in seawall.Engine(types="declare const REGION: string;").types()


@pytest.mark.parametrize("rest", ["for (;;);", "for (;;) started();", "await new Promise(f => setTimeout(f, 1e9));"])
def test_a_cancelled_call_reports_what_it_used(rest):
    async def main():
        started, report = asyncio.Event(), seawall.Report()
        source = f"export async function f() {{ for (let i = 0; i < 1000; i++); started(); {rest} }}"
        plugin = load(source, functions={"started": started.set})
        task = asyncio.ensure_future(plugin.call_async("f", report=report, fuel=10**15))
        await started.wait()
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert report.usage.fuel > 1000

    asyncio.run(main())
