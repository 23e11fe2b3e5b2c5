#include <Bacon/OpenCV.hh>

#include "../helpers.hh"

using namespace Bacon;

namespace {

TEST(OpenCV, CopiesAMatrixOrAPartOfOne) {
    cv::Mat matrix = (cv::Mat_<short>(2, 3) << 1, 2, 3, 4, 5, -6);
    const Array2D<short> whole = mat_to_array2d<short>(matrix, 16);
    const Image2D<short> part = mat_to_image2d<short>(matrix.colRange(1, 3));
    matrix.setTo(0);
    EXPECT_TRUE(whole == Array2D<short>(2, 3, {1, 2, 3, 4, 5, -6}));
    EXPECT_TRUE(part == Image2D<short>(2, 2, {2, 3, 5, -6}));
    EXPECT_EQ(mat_to_array2d<uchar>(cv::Mat()).size(), 0U);
    EXPECT_ERROR((void)mat_to_array2d<int>(matrix),
                 "the matrix has elements of 2 bytes, but the array has elements of 4");
}

TEST(OpenCV, MakesAMatrix) {
    const Image2D<short> image(2, 2, {1, 2, 300, -4});
    const cv::Mat shorts = image2d_to_mat(image);
    EXPECT_EQ(shorts.type(), CV_16SC1);
    EXPECT_TRUE(mat_to_image2d<short>(shorts) == image);
    const cv::Mat bytes = array2d_to_mat(image);
    EXPECT_EQ(bytes.type(), CV_8UC1);
    EXPECT_TRUE(mat_to_array2d<uchar>(bytes) == Array2D<uchar>(2, 2, {1, 2, 255, 0}));
    EXPECT_EQ(image2d_to_mat(Image2D<uchar>(1, 1)).type(), CV_8UC1);
}

} // namespace
