"""Structs and typedefs, laid out by the device's compiler."""

from pathlib import Path

import numpy
import pytest

from files import INDEX, check, works_everywhere, written
from support import clgauge

SOURCE = f"""
#define PAIR 2
#if 0
typedef struct {{ float re, im; }} real;
#else
typedef float real;
#endif
struct link {{ uchar kind; short to[PAIR]; }};
typedef struct __attribute__((packed)) {{ char flag; real gain; int spare[2]; }} settings;  // 13 bytes
typedef struct {{
  char tag;  /* then padding; */
  float3 position;
#ifdef NEVER
  int absent;
#endif
  struct link links[3];
  ulong id __attribute__((aligned(32)));
}} body;
kernel void k(settings s, global const body* from, global body* to, real more) {{
  {INDEX}
  to[i].tag = from[i].tag + s.flag;
  to[i].position = from[i].position * s.gain + more;
  for (int k = 0; k < 3; ++k) to[i].links[k] = from[i].links[2 - k];
  to[i].id = from[i].id + s.spare[1];
}}
"""

TEXT = """entry = "k"
global = "n"
[[arg]]
name = "s"
type = "settings"
value = { flag = -3, gain = 2.5, spare = [1, 7] }
[[arg]]
name = "from"
type = "body[n]"
fill = { tag = "i % 50", position = "random(1, 2)", links = "random(0, 200)", id = "i * 1e10" }
[[arg]]
name = "to"
type = "body[n]"
expect.tag = "from.tag + s.flag"
expect.position = "from.position * s.gain + more"
expect.links.kind = "from.links.kind[i + 2 - 2 * (i % 3)]"
expect.links.to = "from.links.to[i + 4 - 4 * floor(i % 6 / 2)]"
expect.id = "from[i].id + s.spare_s1"
[[arg]]
name = "more"
type = "real"
value = 0.25
"""


def test_packed_nested_and_aligned_structs_go_in_and_come_out():
    result = works_everywhere(written(SOURCE, TEXT))
    row = result.rows["kernel/k/plain/64"]
    assert row["work"]["outputs"] == [64 * 96] and row["check"]["elements"] == 64 * 14


@pytest.mark.parametrize(
    "old, new, field", [("[2 - k]", "[k]", "links.kind"), ("+ more", "", "position"), ("spare[1]", "spare[0]", "id")]
)
def test_each_field_is_checked(old, new, field):
    assert f"elements of to.{field} are wrong" in check(SOURCE.replace(old, new), TEXT, code=1)


def test_the_other_fields_of_a_struct_that_is_changed_in_place_must_stay():
    source = f"typedef struct {{ int a; float b; }} pair; kernel void k(global pair* p) {{ {INDEX} p[i].b *= 2; }}"
    text = 'entry = "k"\nglobal = "n"\narg = [{ name = "p", type = "pair[n]", fill = "i", expect.b = "2 * p.b" }]'
    works_everywhere(written(source, text), unsupported=())
    assert "of p.a are wrong" in check(source.replace("*= 2", "*= 2; p[i].a = 0"), text, code=1)


def test_a_reference_kernel_and_a_structured_file_go_by_the_fields():
    link = [("to", ">i8", 2), ("kind", "u1")]
    bodies = numpy.zeros(64, [("id", "u8"), ("links", link, 3), ("position", "f8", 3), ("tag", "?")])
    random = numpy.random.default_rng(1)
    bodies["id"], bodies["position"], bodies["tag"] = 2**60 + numpy.arange(64), random.random((64, 3)), True
    bodies["links"]["to"], bodies["links"]["kind"] = random.integers(-99, 99, (64, 3, 2)), [4, 5, 6]
    results = bodies.astype([*bodies.dtype.descr[:3], ("tag", "i1")])
    results["id"], results["tag"] = bodies["id"] + numpy.uint64(7), -2
    results["links"], results["position"] = bodies["links"][:, ::-1], bodies["position"] * 2.5 + 0.25
    numpy.savez_compressed("b.npz", before=bodies, after=results)
    text = """buffers.from = { type = "body[]", file = "b.npz:before" }
buffers.to = { type = "body[n]", expect = { file = "b.npz:after" } }
launch = [{ entry = "k", global = "n", args = [{ flag = -3, gain = 2.5, spare = 7 }, "from", "to", 0.25] }]"""
    check(SOURCE, text, sizes="")
    assert "to.id are wrong" in check(SOURCE, text.replace("spare = 7", "spare = 8"), code=1)
    arguments = '[{ flag = -3, gain = 2.5, spare = 7 }, "from", "to", 0.25]'
    by_kernel = text.replace('file = "b.npz:after"', f'kernel = "k", global = "n", args = {arguments}')
    assert "own reference" in check(SOURCE, by_kernel, code=2)
    two = SOURCE + "kernel void other" + SOURCE.partition("kernel void k")[2]
    check(two, by_kernel.replace('kernel = "k"', 'kernel = "other"'))
    numpy.savez("b.npz", before=bodies[["id", "links", "tag"]], after=results)
    assert "field 'position' has 3 values, and the file has 0" in check(SOURCE, text, code=2)


@pytest.mark.parametrize(
    "old, new, cause",
    [
        ('"settings"', '"struct link"', "'s' has 6 bytes here, but argument 1 of k, 's', is a settings of 13 bytes"),
        ('"real"', '"double"', "'more' has 8 bytes here, but argument 4 of k, 'more', is a real of 4 bytes"),
        ("spare = [1, 7]", "spare = [1, 7], gian = 1", "no field 'gian'; did you mean 'gain'?"),
        ("flag = -3", "flag = 300", "300 does not fit the type char"),
        ("spare = [1, 7]", "spare = [1, 7, 8]", "give one value or 2, not 3"),
        ('expect.tag = "from.tag + s.flag"', "", "nothing says what to.tag holds"),
        ("{ tag =", "{ tga =", "the struct has no field 'tga'"),
        ('"real"', '"raal"', "unknown type 'raal'"),
    ],
)
def test_a_mistake_in_a_struct_is_named(old, new, cause):
    assert cause in check(SOURCE, TEXT.replace(old, new), code=2)


@pytest.mark.parametrize("options", [[], ["--sanitize"]])
def test_a_size_that_differs_from_the_kernels_is_refused_before_the_launch(options):
    source = """typedef struct { float a[5]; } five; typedef struct { float a[3]; } three;
kernel void k(five s, global five* y) { y[get_global_id(0)] = s; }"""
    text = """entry = "k"\nglobal = "n"
arg = [{ name = "s", type = "five", value.a = 1 }, { name = "y", type = "five[n]", expect = 1 }]"""
    check(source, text, *options)
    vector = text.replace('"five", value.a', '"float8", value')
    assert "'s' has 32 bytes here, but argument 1 of k, 's', is a five of 20" in check(source, vector, *options, code=2)
    assert "'y' has elements of 12 bytes here" in check(source, text.replace("five[n]", "three[n]"), *options, code=2)


def test_init_writes_structs_and_refuses_what_no_host_can_fill():
    Path("k.cl").write_text(SOURCE)
    clgauge("init", "k.cl")
    text = Path("k.toml").read_text()
    assert "value = { flag = 1, gain = 2.5, spare = 1 }" in text and 'links.to = "random(0, 100)"' in text
    assert "absent" not in text and 'type = "real"\nvalue = 2.5' in text
    Path("p.cl").write_text("typedef struct { global int* next; } node; kernel void k(global node* list) {}")
    assert "'list': the type node cannot be passed: its field 'next'" in clgauge("init", "p.cl", code=2).stderr


def test_a_pointer_to_bytes_takes_a_buffer_of_any_wider_type():
    source = f"kernel void k(global uchar* y) {{ {INDEX} *(global float*)(y + 4 * i) = i / 2.0f; }}"
    text = 'entry = "k"\nglobal = "n"\narg = [{ name = "y", type = "float[n]", expect = "i / 2" }]'
    check(source, text)
    assert "is a global pointer to uchar" in check(source, text.replace("float[n]", "char[4 * n]"), code=2)
