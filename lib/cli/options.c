#include "cli/options.h"

#include "stream/pack.h"

#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { OPTION_LIMIT = 48, FIRST_LONG_CODE = 256, HELP_COLUMN = 30 };

static const char *command_name = "rssikit";

bool claim_first_failure(void) {
    const char *descriptor = getenv("RSSIKIT_REPORT_FD");
    char token = 0;
    return descriptor == NULL || read((int)strtol(descriptor, NULL, 10), &token, 1) != 0;
}

void usage_error(const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    claim_first_failure();
    note("%s; see %s --help", cause, command_name);
    _exit(2);
}

static void join_choices(Buffer *out, const Option *option, const char *separator) {
    for (size_t i = 0; option->choices[i] != NULL; i++) {
        buffer_printf(out, "%s%s", i > 0 ? separator : "", option->choices[i]);
    }
}

static double number_of(const Option *option) {
    return option->integer != NULL ? (double)*option->integer : *option->number;
}

static bool has_value(const Option *option) {
    if (option->integer != NULL || option->number != NULL) {
        return number_of(option) >= option->lowest && number_of(option) <= option->highest;
    }
    return (option->flag != NULL && *option->flag) ||
           (option->text != NULL && *option->text != NULL) ||
           (option->words != NULL && option->words->count > 0) ||
           (option->choice != NULL && *option->choice >= 0);
}

static void describe(Buffer *out, const Option *option) {
    const size_t start = out->size;
    if (option->letter != 0) {
        buffer_printf(out, "  -%c, --%s ", option->letter, option->name);
    } else {
        buffer_printf(out, "      --%s ", option->name);
    }
    if (option->choice != NULL) {
        join_choices(out, option, "|");
    } else if (option->argument != NULL) {
        buffer_printf(out, "%s", option->argument);
    }
    const size_t used = out->size - start;
    if (used >= HELP_COLUMN) {
        buffer_printf(out, "\n");
    }
    buffer_printf(out, "%*s%s", (int)(HELP_COLUMN - (used < HELP_COLUMN ? used : 0)), "",
                  option->help);
    if (has_value(option) && (option->integer != NULL || option->number != NULL)) {
        buffer_printf(out, " (default %.10g)", number_of(option));
    } else if (has_value(option) && (option->text != NULL || option->choice != NULL)) {
        buffer_printf(out, " (default %s)",
                      option->text != NULL ? *option->text : option->choices[*option->choice]);
    }
    buffer_printf(out, "\n");
}

static _Noreturn void print_and_exit(const Buffer *text) {
    if (fwrite(text->data, 1, text->size, stdout) != text->size || fflush(stdout) != 0) {
        note("cannot write standard output: %s", strerror(errno));
        _exit(1);
    }
    _exit(0);
}

static double parse_number(const Option *option, const char *word) {
    char *end = NULL;
    const double number = strtod(word, &end);
    const bool whole = option->integer != NULL;
    if (end == word || *end != '\0' || !(number >= option->lowest && number <= option->highest) ||
        (whole && number != floor(number))) {
        usage_error("--%s takes a %snumber from %.10g to %.10g, not '%s'", option->name,
                    whole ? "whole " : "", option->lowest, option->highest, word);
    }
    return number;
}

static int parse_choice(const Option *option, const char *word) {
    for (int i = 0; option->choices[i] != NULL; i++) {
        if (strcmp(word, option->choices[i]) == 0) {
            return i;
        }
    }
    Buffer list = {0};
    join_choices(&list, option, ", ");
    usage_error("--%s is one of %s, not '%s'", option->name, list.data, word);
}

static void take(const Option *option, const char *word) {
    if (option->flag != NULL) {
        *option->flag = true;
    } else if (option->integer != NULL) {
        *option->integer = (int64_t)parse_number(option, word);
    } else if (option->number != NULL) {
        *option->number = parse_number(option, word);
    } else if (option->text != NULL) {
        *option->text = word;
    } else if (option->choice != NULL) {
        *option->choice = parse_choice(option, word);
    } else if (option->words != NULL) {
        Words *words = option->words;
        words->items = reallocate(words->items, words->count + 1, sizeof *words->items);
        words->items[words->count++] = word;
    }
}

static int code_of(const Option *options, size_t index) {
    return options[index].letter != 0 ? options[index].letter : FIRST_LONG_CODE + (int)index;
}

static void take_all(const Option *options, size_t count, int argc, char **argv) {
    struct option table[OPTION_LIMIT + 1] = {{0}};
    char letters[2 * OPTION_LIMIT + 2] = ":";
    size_t letter_count = 1;
    for (size_t i = 0; i < count; i++) {
        const bool is_flag = options[i].flag != NULL;
        table[i] = (struct option){options[i].name, is_flag ? no_argument : required_argument, NULL,
                                   code_of(options, i)};
        if (options[i].letter != 0) {
            letters[letter_count++] = options[i].letter;
            if (!is_flag) {
                letters[letter_count++] = ':';
            }
        }
    }
    for (int code = 0; (code = getopt_long(argc, argv, letters, table, NULL)) != -1;) {
        if (code == ':') {
            usage_error("%s needs a value", argv[optind - 1]);
        }
        if (code == '?' && optopt > 0 && optopt < FIRST_LONG_CODE) {
            usage_error("unknown option -%c", optopt);
        }
        if (code == '?') {
            usage_error("unknown option %s", argv[optind - 1]);
        }
        for (size_t i = 0; i < count; i++) {
            if (code == code_of(options, i)) {
                take(&options[i], optarg);
            }
        }
    }
}

Arguments options_parse(const Command *command, int argc, char **argv) {
    command_name = command->name;
    set_program_name(command->name);
    Arguments arguments = {0};
    bool help = false;
    bool version = false;
    Option options[OPTION_LIMIT];
    size_t count = 0;
    for (; command->options != NULL && command->options[count].name != NULL; count++) {
        options[count] = command->options[count];
    }
    const char *output_help = "replace FILE, on success only, instead of writing to stdout";
    options[count++] =
        (Option){"output", "FILE", command->output_help ? command->output_help : output_help, 'o',
                 .text = &arguments.output};
    options[count++] = (Option){"help", NULL, "show this help", .flag = &help};
    options[count++] = (Option){"version", NULL, "show the version", .flag = &version};

    Buffer text = {0}; // described now, while the targets still hold the defaults
    buffer_printf(&text, "Usage: %s [OPTION]... %s\n%s\n\n", command->name,
                  command->operands != NULL ? command->operands : "", command->summary);
    for (size_t i = 0; i < count; i++) {
        describe(&text, &options[i]);
    }
    take_all(options, count, argc, argv);
    if (version && !help) {
        text.size = 0;
        buffer_printf(&text, "%s (rssikit) %s\n", command->name, RSSIKIT_VERSION);
    }
    if (help || version) {
        print_and_exit(&text);
    }
    buffer_free(&text);

    arguments.operands = (const char *const *)argv + optind;
    arguments.operand_count = (size_t)(argc - optind);
    if (command->operands == NULL && arguments.operand_count > 0) {
        usage_error("unexpected operand '%s'", argv[optind]);
    }
    if (arguments.operand_count < command->required_operands) {
        usage_error("missing operand (usage: %s %s)", command->name, command->operands);
    }
    return arguments;
}

static void pack_word(Buffer *out, const char *word) {
    const Text text = text_of(word);
    if (text_is_utf8(text)) {
        pack_text(out, text);
    } else { // other libraries refuse such bytes as text
        pack_bin(out, text.data, text.size);
    }
}

void options_pack(Buffer *out, const Command *command) {
    Map map = map_begin(out);
    for (const Option *option = command->options; option != NULL && option->name; option++) {
        if (option->unrecorded || !has_value(option)) {
            continue;
        }
        map_key(&map, option->name);
        if (option->flag != NULL) {
            pack_bool(out, true);
        } else if (option->integer != NULL) {
            pack_integer(out, *option->integer);
        } else if (option->number != NULL) {
            pack_double(out, *option->number);
        } else if (option->text != NULL) {
            pack_word(out, *option->text);
        } else if (option->choice != NULL) {
            pack_word(out, option->choices[*option->choice]);
        } else {
            pack_array(out, option->words->count);
            for (size_t i = 0; i < option->words->count; i++) {
                pack_word(out, option->words->items[i]);
            }
        }
    }
}

void options_free(const Command *command) {
    for (const Option *option = command->options; option != NULL && option->name; option++) {
        if (option->words != NULL) {
            free((void *)option->words->items);
            *option->words = (Words){0};
        }
    }
}
