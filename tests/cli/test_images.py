"""Images and samplers in kernel files."""

import re
from pathlib import Path

import numpy
import pytest

from files import check, works_everywhere, written
from support import clgauge

NO_IMAGES = "overlapped", "mapped", "svm"

PLACES = {
    "image1d_t": ("X", 'space = "image"', '"n"', "n"),
    "image1d_buffer_t": ("X", 'width = "n"', '"n"', "n"),
    "image1d_array_t": ("(int2)(X, Y)", 'width = "n", layers = 3', '["n", 3]', "3 * n"),
    "image2d_t": ("(int2)(X, Y)", 'width = "n"', '["n", 5]', "5 * n"),
    "image2d_array_t": ("(int4)(X, Y, Z, 0)", 'width = "n", layers = 3', '["n", 5, 3]', "15 * n"),
    "image3d_t": ("(int4)(X, Y, Z, 0)", 'width = "n", height = 5', '["n", 5, 3]', "15 * n"),
}
HEAD = "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n" + "".join(
    f"#define {axis} (int)get_global_id({at})\n" for at, axis in enumerate("XYZ")
)


def image_kernel(value, expect, kind="image2d_t", pixel="float4", suffix="f", more="", fill="random(0, 1)"):
    """`value` is in the pixel p."""
    place, shape, size, count = PLACES[kind]
    read = f"read_image{suffix}(a, {place})"
    source = f"""{HEAD}kernel void k(read_only {kind} a, write_only {kind} b) {{
  write_image{suffix}(b, {place}, {value.replace("p", read)});
}}"""
    common = f'type = "{pixel}[{count}]", {shape}{more}'
    return (
        source,
        f"""entry = "k"
global = {size}
arg = [{{ name = "a", {common}, fill = "{fill}" }}, {{ name = "b", {common}, expect = {expect} }}]""",
    )


@pytest.mark.parametrize("kind", PLACES)
def test_each_type_of_image_is_read_and_written(kind):
    value, expect = "0.5f * p + X + 100 * Y + 1000 * Z", "0.5 * a + pixel_x + 100 * pixel_y + 1000 * pixel_z"
    source, text = image_kernel(value, f'"{expect}"', kind)
    if kind == "image1d_array_t":
        text = text.replace("100 * pixel_y + 1000 *", "100 *")
    works_everywhere(written(source, text), unsupported=NO_IMAGES)
    assert "never written?" in check(source.replace("  write_", "  if (X != 7) write_"), text, code=1)


@pytest.mark.parametrize("pixel", ["uchar4", "char4", "ushort4", "short4", "uchar", "ushort"])
def test_a_normalized_image_has_the_specifications_bound_and_saturates(pixel):
    step = 1 / (2 ** ((8 if "char" in pixel else 16) - (pixel[0] != "u")) - 1)
    options = {"pixel": pixel, "more": ", normalized = true", "fill": "random(-1, 1)"}
    check(*image_kernel("1.7f * p", '"1.7 * a"', **options))
    assert "are wrong" in check(*image_kernel(f"1.7f * p + {0.3 * step}f", '"1.7 * a"', **options), code=1)


@pytest.mark.parametrize(
    "pixel, suffix, more",
    [("float", "f", ""), ("half4", "f", ""), ("uchar4", "ui", ""), ("short4", "i", ""), ("uint", "ui", "")]
    + [("uchar4", "f", ', normalized = true, channels = "BGRA"')],
)
def test_other_formats(pixel, suffix, more):
    options = {
        "pixel": pixel,
        "suffix": suffix,
        "more": more,
        "fill": "random(0, 0.3)" if suffix == "f" else "random(0, 200)",
    }
    check(*image_kernel("3 * p", '"3 * a"', **options))
    assert "are wrong" in check(*image_kernel("3 * p", '"3.1 * a"', **options), code=1)


@pytest.mark.parametrize("address", ["CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"])
@pytest.mark.parametrize("filter", ["NEAREST", "LINEAR"])
def test_read_image_gives_what_a_sampler_does(address, filter):
    source = f"""{HEAD}kernel void k(read_only image2d_t a, sampler_t s, global float4* y) {{
  y[X] = read_imagef(a, s, (float2)(X * 0.0371f - 0.7f, 1.3f - X * 0.0273f));
}}"""
    text = f"""
buffers.a = {{ type = "float4[8 * 5]", width = 8, fill = "random(1, 2)" }}
buffers.s = {{ type = "sampler_t", value = "CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_{address} | CLK_FILTER_{filter}" }}
buffers.y.type = "float4[n]"
buffers.y.expect = "read_image(a, s, i % 4, floor(i / 4) * 0.0371 - 0.7, 1.3 - floor(i / 4) * 0.0273)"
launch = [{{ entry = "k", global = "n", args = ["a", "s", "y"] }}]
"""
    check(source, text)
    assert "are wrong" in check(source, text.replace("- 0.7,", "- 0.69,"), code=1)


def test_images_swap_and_take_numpy_files():
    pixels = numpy.random.default_rng(1).integers(0, 64, (5, 64, 4))
    numpy.savez("photo.npz", **{"a": pixels.astype("uint8"), "a.expected": numpy.minimum(8 * pixels / 255, 1)})
    image = 'type = "uchar4[]", width = "n", normalized = true'
    text = f"""buffers.a = {{ {image}, file = "photo.npz", expect = {{ file = "photo.npz" }} }}
buffers.b = {{ {image.replace("[]", "[length(a)]")} }}
launch = [{{ entry = "k", global = ["n", 5], args = ["a", "b"], repeat = 3, swap = ["a", "b"] }}]"""
    works_everywhere(written(image_kernel("2 * p", "")[0], text), unsupported=NO_IMAGES)


@pytest.mark.parametrize(
    "old, new, cause",
    [
        (', width = "n", fill', ", fill", "argument 1 of k, 'a', is an image2d_t; an image has a width"),
        (', width = "n", fill', ', width = "n", layers = 5, fill', "is an image2d_t, which has just a width"),
        (', width = "n", fill', ", width = 7, fill", "320 pixels at n = 64 do not make whole rows of 7"),
        ('fill = "random(0, 1)" }', "expect = 1 }", "unknown name 'a'"),
        ("float4", "float3", "1, 2 or 4 channels"),
        ("fill =", "normalized = true, fill =", "only channels of char"),
    ],
)
def test_a_mistake_in_an_image_is_named(old, new, cause):
    source, text = image_kernel("p", '"a"')
    assert cause in check(source, text.replace(old, new), code=2)


def test_a_buffer_is_no_sampler_and_no_image():
    source = "kernel void k(read_only image3d_t a, sampler_t s, global float* y) { y[0] = 1; }"
    image, sampler = 'type = "float4[8]", width = 2, height = 2, fill = 1', 'type = "sampler_t", value = 0'
    text = f"""entry = "k"
global = 1
arg = [{{ name = "a", {image} }}, {{ name = "s", {sampler} }}, {{ name = "y", type = "float[1]", expect = 1 }}]"""
    check(source, text)
    assert "'a', is an image3d_t" in check(source, text.replace(", width = 2, height = 2", ""), code=2)
    assert "'s', is a sampler_t; write: type" in check(source, text.replace("sampler_t", "float"), code=2)
    assert "the kernel writes" in check(HEAD + source.replace("read_only", "write_only"), text, code=2)


@pytest.mark.parametrize("kind", PLACES)
def test_init_knows_images_and_samplers(kind):
    source, _ = image_kernel("p", "", kind, suffix="ui")
    Path("k.cl").write_text(re.sub(r"get_global_id\(.\)", "0", source.replace(" b)", " b, sampler_t s)")))
    clgauge("init", "k.cl")
    text = Path("k.toml").read_text()
    assert text.count('"uint4[') == 2 and text.count("\nfill") == 1 and '"sampler_t"' in text
    Path("k.toml").write_text(text.replace('# expect = "..."', 'fill = 0\nexpect = "i < 4 ? a : 0"'))
    clgauge("check", "-k", "k.toml", "--sizes", 8)
