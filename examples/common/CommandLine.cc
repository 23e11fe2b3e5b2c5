#include "CommandLine.hh"

#include <boost/program_options.hpp>

#include <iostream>

namespace examples {
namespace {

namespace po = boost::program_options;

template <class T>
po::value_semantic* value_of(T* variable, const Option&) {
    return po::value(variable)->default_value(*variable);
}

po::value_semantic* value_of(bool* variable, const Option&) { return po::bool_switch(variable); }

po::value_semantic* value_of(int* variable, const Option& option) {
    return po::value(variable)->default_value(*variable)->notifier([option](int value) {
        if (value >= option.least) return;
        const std::string names = option.name;
        throw po::error("--" + names.substr(0, names.find(',')) + " must be at least " +
                        std::to_string(option.least));
    });
}

} // namespace

int run(int argc, char** argv, const char* summary, std::initializer_list<Option> options,
        const std::function<void()>& job) {
    po::options_description described("Options");
    for (const Option& option : options) {
        const auto value = [&](auto* variable) { return value_of(variable, option); };
        described.add_options()(option.name, std::visit(value, option.variable), option.help);
    }
    described.add_options()("help,h", "print this");
    try {
        po::variables_map given;
        po::store(po::command_line_parser(argc, argv).options(described).positional({}).run(),
                  given);
        if (given.contains("help")) {
            std::cout << summary << "\n\n" << described;
            return 0;
        }
        po::notify(given);
        job();
        return 0;
    } catch (const std::exception& error) {
        std::cerr << argv[0] << ": " << error.what() << '\n';
        return 1;
    }
}

} // namespace examples
