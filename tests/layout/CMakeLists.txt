bacon_python_test(layout layout_test.py)
