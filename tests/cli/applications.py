"""The applications that the tests of profile and capture run."""

import sys

from support import ROOT

FOLDER = ROOT / "tests/applications"
FILTERS = "unsharp_opencl,avgblur_opencl=3,sobel_opencl,erosion_opencl,convolution_opencl=0m=0 -1 0 -1 5 -1 0 -1 0"
FFMPEG = [
    *"ffmpeg -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi".split(),
    *[
        "-i",
        "testsrc=size=128x64:rate=5:duration=1",
        "-vf",
        f"format=yuv420p,hwupload,{FILTERS},hwdownload,format=yuv420p",
    ],
    *["-f", "framemd5", "-"],
]
OPENCV = ["env", "OPENCV_OPENCL_DEVICE=:CPU:", sys.executable, FOLDER / "opencv_operations.py"]
PYOPENCL = [sys.executable, FOLDER / "pyopencl_arrays.py"]


def features(*names):
    return [sys.executable, "-W", "ignore", FOLDER / "features.py", *names]
