// More of old_host. What hosts lean on also comes with one of the smaller headers, and the free
// functions need no `Bacon::`.
#include <Bacon/Image.hh>

bool works_with_one_header() {
    Bacon::Image2D<cl_short> image(cl_uint{1}, cl_uint{2});
    array_fill(image, 3);
    image.send_dev();
    std::stringstream text;
    image.write(&text);
    Bacon::Image2D<cl_short> copy;
    copy.read(&text);

    assert(std::ifstream().good());
    if (array_equals_debug(image, copy) && image == copy) return copy.get(0, 1) == atoi("3");
    cout << text.str() << endl;
    printf("was not read back\n");
    return false;
}
