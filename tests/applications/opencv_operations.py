"""Ten operations of OpenCV on UMat. It opens the loader with dlopen."""

import cv2
import numpy as np

random = np.random.default_rng(1)
colour = cv2.UMat(random.integers(0, 256, (240, 320, 3), dtype=np.uint8))
floats = cv2.UMat(random.random((240, 320), dtype=np.float32))
grey = cv2.cvtColor(colour, cv2.COLOR_BGR2GRAY)
results = [
    cv2.GaussianBlur(grey, (5, 5), 0),
    cv2.resize(colour, (200, 100)),
    cv2.threshold(grey, 100, 255, cv2.THRESH_BINARY)[1],
    cv2.Sobel(floats, cv2.CV_32F, 1, 0),
    cv2.addWeighted(floats, 0.3, floats, 0.4, 1),
    cv2.equalizeHist(grey),
    cv2.medianBlur(grey, 3),
    cv2.warpAffine(floats, np.float32([[1, 0.1, 3], [0.1, 1, 5]]), (320, 240)),
    cv2.dilate(grey, np.ones((3, 3), np.uint8)),
]
print([float(each.get().sum()) for each in results])
