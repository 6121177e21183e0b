"""Right kernels for scripts/mutate, each with a NumPy oracle and with rewrites that are right too.

A body sees its inputs, the output y, the number n of work-items, and i and l, its global and local index. Groups have
64 work-items. An oracle takes the inputs in double, and gives the expected values and the size of their operands.
"""

from collections import namedtuple

import numpy as np

Kernel = namedtuple("Kernel", "name reference inputs body oracle rewrites output length", defaults=["float", "n"])


def uniform(low, high, type="float", each=1):
    return type, each, lambda random, count: random.uniform(low, high, count)


def wide(powers, signed=False, each=1):
    """Over that many powers of ten on either side of 1."""

    def draw(random, count):
        return 10 ** random.uniform(-powers, powers, count) * (random.choice([-1, 1], count) if signed else 1)

    return "float", each, draw


def own_size(values):
    return values, abs(values)


def added(*terms):
    return sum(terms), sum(map(abs, terms))


def row_sums(terms, width):
    return terms.reshape(-1, width).sum(1), abs(terms).reshape(-1, width).sum(1)


def total(terms):
    return np.array([terms.sum()]), np.array([abs(terms).sum()])


def scan(x):
    return x.reshape(-1, 64).cumsum(1).ravel(), abs(x).reshape(-1, 64).cumsum(1).ravel()


def vectorised(statement, names="x"):
    """Every fourth work-item takes four elements."""
    loads = " ".join(f"const float4 {name}4 = vload4(i / 4, {name});" for name in names)
    return f"if (i % 4 == 0) {{ {loads} vstore4({statement}, i / 4, y); }}"


def tree(term, write="y[get_group_id(0)] = t[0];", combine="t[l] + t[l + s]"):
    return f"""local float t[64]; t[l] = {term};
  for (int s = 32; s > 0; s /= 2) {{ barrier(CLK_LOCAL_MEM_FENCE); if (l < s) t[l] = {combine}; }}
  if (l == 0) {write}"""


def by_one(term, order="int k = 0; k < 64; ++k"):
    return f"if (l == 0) {{ float s = 0; for ({order}) s += {term}; y[i / 64] = s; }}"


def row(term, width):
    """The loop as it is first written, and three other orders."""
    at, backwards = f"i * {width} + k", f"int k = {width - 1}; k >= 0; --k"
    return [
        f"float s = 0.0f; for (int k = 0; k < {width}; ++k) s = s + {term.format(at)}; y[i] = s;",
        f"float s = 0; for ({backwards}) s += {term.format(at)}; y[i] = s;",
        f"float s[4] = {{0}}; for (int k = 0; k < {width}; ++k) s[k % 4] += {term.format(at)};"
        " y[i] = (s[0] + s[1]) + (s[2] + s[3]);",
        f"float s = 0, c = 0; for (int k = 0; k < {width}; ++k) {{ const float v = {term.format(at)} - c, u = s + v;"
        " c = (u - s) - v; s = u; } y[i] = s;",
    ]


UNIT, POSITIVE = uniform(-1, 1), uniform(0, 1)
DOT, LONG, WIDE_DOT = row("x[{0}] * z[{0}]", 16), row("x[{0}]", 64), row("x[{0}] * z[{0}]", 8)
BACKWARDS = "int k = 63; k >= 0; --k"


def of_all_kinds(name, expression, *rest):
    """The same kernel against an expression, a kernel and a file."""
    references = {"expression": f'"{expression}"', "kernel": "kernel", "file": "file"}
    return [Kernel(f"{name}_{kind}", reference, *rest) for kind, reference in references.items()]


# fmt: off
KERNELS = [
    Kernel("axpy", '"2.5 * x + z"', dict(x=UNIT, z=UNIT), "y[i] = 2.5f * x[i] + z[i];",
           lambda x, z: added(2.5 * x, z),
           ["y[i] = fma(2.5f, x[i], z[i]);", "y[i] = z[i] + x[i] * 2.5f;", vectorised("2.5f * x4 + z4", "xz")]),
    Kernel("polynomial", "kernel", dict(x=uniform(-2, 2)),
           "const float v = x[i]; y[i] = v * v * v - 3.0f * v * v + 0.5f * v + 1.0f;",
           lambda x: added(x**3, -3 * x * x, x / 2, 1 + 0 * x),
           ["const float v = x[i]; y[i] = ((v - 3) * v + 0.5f) * v + 1;",
            "const float v = x[i]; y[i] = fma(fma(v - 3, v, 0.5f), v, 1.0f);",
            vectorised("((x4 - 3) * x4 + 0.5f) * x4 + 1")]),
    *of_all_kinds("exponential", "exp(20 * x) * z", dict(x=UNIT, z=uniform(1, 2)), "y[i] = exp(20.0f * x[i]) * z[i];",
                  lambda x, z: own_size(np.exp(20 * x) * z),
                  ["y[i] = z[i] * exp(x[i] * 20);", vectorised("exp(20 * x4) * z4", "xz"),
                   "const float e = exp(10 * x[i]); y[i] = e * z[i] * e;"]),
    *of_all_kinds("force", "48 * x / pow(x * x + z * z, 7) - 24 * x / pow(x * x + z * z, 4)",
                  dict(x=uniform(-3, 3), z=uniform(0.1, 1)),
                  "const float r = 1.0f / (x[i] * x[i] + z[i] * z[i]), s = r * r * r;"
                  " y[i] = x[i] * r * s * (48.0f * s - 24.0f);",
                  lambda x, z: added(48 * x / (x * x + z * z) ** 7, -24 * x / (x * x + z * z) ** 4),
                  ["const float r = fma(x[i], x[i], z[i] * z[i]);"
                   " y[i] = 48 * x[i] / pown(r, 7) - 24 * x[i] / pown(r, 4);",
                   "const float r = 1 / (z[i] * z[i] + x[i] * x[i]), s = r * r * r;"
                   " y[i] = 24 * fma(2.0f, s, -1.0f) * s * r * x[i];",
                   vectorised("x4 * (48 / pown(x4 * x4 + z4 * z4, 7) - 24 / pown(x4 * x4 + z4 * z4, 4))", "xz")]),
    *of_all_kinds("cross", "w * (x * z - x[xor(i, 1)] * z[xor(i, 1)])", dict(x=UNIT, z=UNIT, w=wide(6)),
                  "y[i] = w[i] * (x[i] * z[i] - x[i ^ 1] * z[i ^ 1]);",
                  lambda x, z, w: added(w * x * z, -w * (x * z).reshape(-1, 2)[:, ::-1].ravel()),
                  ["y[i] = w[i] * fma(x[i], z[i], -x[i ^ 1] * z[i ^ 1]);",
                   "y[i] = w[i] * fma(-x[i ^ 1], z[i ^ 1], x[i] * z[i]);",
                   vectorised("w4 * (x4 * z4 - (x4 * z4).yxwz)", "xzw")]),
    Kernel("mask", "kernel", dict(x=UNIT), "y[i] = i % 100 == 0 ? -1e30f : 2.0f * x[i] + 1.0f;",
           lambda x: added(np.where(np.arange(len(x)) % 100, 2 * x, -1e30), 1 + 0 * x),
           ["y[i] = i % 100 ? fma(2.0f, x[i], 1.0f) : -1e30f;", "y[i] = i % 100 ? 2 * (x[i] + 0.5f) : -1e30f;",
            "y[i] = select(x[i] + x[i] + 1, -1e30f, i % 100 == 0);"]),
    Kernel("logarithm", '"x > 0.25 ? log(x) : -INFINITY"', dict(x=UNIT), "y[i] = x[i] > 0.25f ? log(x[i]) : -INFINITY;",
           lambda x: own_size(np.where(x > 0.25, np.log(abs(x)), -np.inf)),
           ["y[i] = log(x[i] > 0.25f ? x[i] : 0.0f);", "y[i] = x[i] <= 0.25f ? -INFINITY : log(x[i]);",
            vectorised("select((float4)(-INFINITY), log(x4), x4 > 0.25f)")]),
    Kernel("overflow", '"exp(100 * x)"', dict(x=POSITIVE), "y[i] = exp(100.0f * x[i]);",
           lambda x: own_size(np.exp(100 * x).astype("float32").astype("float64")),
           ["y[i] = exp(x[i] * 100);", vectorised("exp(100 * x4)"), "const float e = exp(50 * x[i]); y[i] = e * e;"]),
    Kernel("root", "file", dict(x=UNIT), "y[i] = sqrt(x[i] + 0.5f) * 3.0f;", lambda x: own_size(np.sqrt(x + 0.5) * 3),
           ["y[i] = sqrt(9 * (x[i] + 0.5f));", vectorised("3 * sqrt(x4 + 0.5f)"),
            "y[i] = 3 * pow(x[i] + 0.5f, 0.5f);"]),
    Kernel("quantise", '"round(x * 255)"', dict(x=POSITIVE), "y[i] = (uchar)floor(x[i] * 255.0f + 0.5f);",
           lambda x: own_size(np.floor(x * 255 + 0.5)),
           ["y[i] = convert_uchar_sat_rte(x[i] * 255);", "y[i] = round(x[i] * 255);",
            "if (i % 4 == 0) vstore4(convert_uchar4_rte(vload4(i / 4, x) * 255), i / 4, y);"], "uchar"),
    Kernel("cast", '"x * 1000 + z"', dict(x=UNIT, z=UNIT), "y[i] = (int)(x[i] * 1000.0f + z[i]);",
           lambda x, z: own_size(np.trunc(x * 1000 + z)),
           ["y[i] = fma(x[i], 1000.0f, z[i]);", "volatile float p = x[i] * 1000; y[i] = z[i] + p;",
            "y[i] = convert_int_rtz(z[i] + 1000 * x[i]);"], "int"),
    Kernel("threshold", '"x * x + z * z < 0.7 ? x : 5 + z"', dict(x=UNIT, z=UNIT),
           "y[i] = x[i] * x[i] + z[i] * z[i] < 0.7f ? x[i] : 5.0f + z[i];",
           lambda x, z: own_size(np.where(x * x + z * z < 0.7, x, 5 + z)),
           ["y[i] = fma(x[i], x[i], z[i] * z[i]) < 0.7f ? x[i] : 5 + z[i];",
            "y[i] = fma(z[i], z[i], x[i] * x[i]) >= 0.7f ? z[i] + 5 : x[i];",
            vectorised("select(5 + z4, x4, x4 * x4 + z4 * z4 < 0.7f)", "xz")]),
    Kernel("lookup", '"z[x * 1000] * 2"', dict(x=POSITIVE, z=wide(4, True)), "y[i] = z[(int)(x[i] * 1000.0f)] * 2.0f;",
           lambda x, z: own_size(z[(x * 1000).astype(int)] * 2),
           ["y[i] = 2 * z[convert_int_rtn(1000 * x[i])];", "const float v = z[(int)(x[i] * 1000)]; y[i] = v + v;",
            "y[i] = ldexp(z[(int)floor(fma(x[i], 1000.0f, 0.0f))], 1);"]),
    Kernel("stencil", '"i > 0 && i < n - 1 ? x[i - 1] - 2 * x + x[i + 1] : 0"', dict(x=UNIT),
           "y[i] = i > 0 && i < n - 1 ? x[i - 1] - 2.0f * x[i] + x[i + 1] : 0.0f;",
           lambda x: added(*(np.pad(term, 1) for term in (x[:-2], -2 * x[1:-1], x[2:]))),
           ["y[i] = i % (n - 1) ? fma(-2.0f, x[i], x[i - 1] + x[i + 1]) : 0;",
            "y[i] = i % (n - 1) ? (x[i + 1] - x[i]) - (x[i] - x[i - 1]) : 0;",
            "y[i] = i % (n - 1) ? x[i + 1] + (x[i - 1] - 2 * x[i]) : 0;"]),
    *of_all_kinds("rows", "sum(k, 0, 16, x[16 * i + k] * z[16 * i + k])",
                  dict(x=uniform(-1, 1, each=16), z=uniform(-1, 1, each=16)), DOT[0],
                  lambda x, z: row_sums(x * z, 16), DOT[1:]),
    Kernel("long_rows", "kernel", dict(x=uniform(0, 1, each=64)), LONG[0], lambda x: row_sums(x, 64), LONG[1:]),
    Kernel("wide_rows", "file", dict(x=wide(3, True, 8), z=uniform(-1, 1, each=8)), WIDE_DOT[0],
           lambda x, z: row_sums(x * z, 8), WIDE_DOT[1:]),
    Kernel("dot", '{ sum = "x * z", depth = 64 }', dict(x=uniform(-1, 3), z=uniform(-1, 3)), tree("x[i] * z[i]"),
           lambda x, z: total(x * z),
           [by_one("x[i + k] * z[i + k]"), by_one("x[i + k] * z[i + k]", BACKWARDS),
            tree("x[n - 1 - i] * z[n - 1 - i]")], "float", "n / 64"),
    Kernel("group_sums", "file", dict(x=wide(2)), tree("x[i] * 0.5f"), lambda x: row_sums(x / 2, 64),
           [by_one("x[i + k] / 2"), by_one("0.5f * x[i + k]", BACKWARDS), tree("x[i]", "y[i / 64] = t[0] / 2;")],
           "float", "n / 64"),
    Kernel("group_maxima", "file", dict(x=wide(5, True)), tree("x[i]", combine="max(t[l], t[l + s])"),
           lambda x: own_size(x.reshape(-1, 64).max(1)),
           [tree("x[i ^ 63]", combine="fmax(t[l + s], t[l])"),
            tree("-x[i]", "y[i / 64] = -t[0];", "min(t[l], t[l + s])"),
            "if (l == 0) { float m = x[i]; for (int k = 1; k < 64; ++k) m = max(m, x[i + k]); y[i / 64] = m; }"],
           "float", "n / 64"),
    Kernel("scan", "file", dict(x=UNIT),
           """local float t[64]; t[l] = x[i];
  for (int s = 1; s < 64; s *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE); const float v = l >= s ? t[l - s] : 0.0f;
    barrier(CLK_LOCAL_MEM_FENCE); t[l] = t[l] + v;
  }
  y[i] = t[l];""", scan,
           ["float s = 0; for (int k = i - l; k <= i; ++k) s += x[k]; y[i] = s;",
            "float s = 0; for (int k = i; k >= i - l; --k) s += x[k]; y[i] = s;",
            "if (l == 0) { float s = 0; for (int k = i; k < i + 64; ++k) y[k] = s += x[k]; }"]),
    Kernel("hash", "kernel", dict(x=uniform(0, 2**32, "uint")),
           "const uint h = (x[i] ^ (x[i] >> 16)) * 73244475u; y[i] = (h ^ (h >> 13)) & 16777215u;",
           lambda x: own_size((lambda h: (h ^ h >> 13) & 16777215)(
               (x.astype("uint32") ^ x.astype("uint32") >> 16) * np.uint32(73244475)).astype("float64")),
           ["uint h = x[i]; h ^= h / 65536; h *= 73244475u; y[i] = (h ^ h >> 13) % 16777216;",
            "const uint h = (ulong)(x[i] >> 16 ^ x[i]) * 73244475u; y[i] = (h ^ h >> 13) << 8 >> 8;",
            "if (i % 4 == 0) { uint4 h = vload4(i / 4, x); h = (h ^ h >> 16) * 73244475u;"
            " vstore4((h ^ h >> 13) & 16777215u, i / 4, y); }"], "uint"),
    Kernel("norm", '"sqrt(x * x + z * z) / 3"', dict(x=uniform(-9, 9, "double"), z=uniform(-9, 9, "double")),
           "y[i] = sqrt(x[i] * x[i] + z[i] * z[i]) / 3.0;", lambda x, z: own_size(np.hypot(x, z) / 3),
           ["y[i] = sqrt(fma(x[i], x[i], z[i] * z[i])) / 3;", "y[i] = sqrt(z[i] * z[i] + x[i] * x[i]) * (1.0 / 3);",
            "y[i] = sqrt(fma(z[i], z[i], x[i] * x[i]) / 9);"], "double"),
    Kernel("shuffle", 'kernel, order = "any"', dict(x=wide(3)), "y[i] = x[i] * 3.0f + 0.25f;",
           lambda x: own_size(np.sort(x * 3 + 0.25)),
           ["y[n - 1 - i] = fma(x[i], 3.0f, 0.25f);", "y[i ^ 37] = 3 * x[i] + 0.25f;",
            "y[(i * 5 + 1) % n] = x[i] + x[i] + x[i] + 0.25f;"]),
]
# fmt: on
