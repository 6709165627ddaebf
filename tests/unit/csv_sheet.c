/* The table reader: layouts, numbers, dates and labels. */
#include "support/csv_support.h"

#include "io/bins.h"
#include "io/field.h"
#include "io/labels.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static ppr_sheet sheet;
static ppr_column *first;
static ppr_column *second;

static void clear_sheet(void) {
    ppr_pool_clear(&sheet.pool);
}

static ppr_status read_path(const char *path) {
    clear_sheet();
    sheet = (ppr_sheet){.pool.ctx = ctx, .path = path};
    OK(ppr_sheet_need(&sheet, "first_name", &first));
    OK(ppr_sheet_need(&sheet, "x", &second));
    return ppr_sheet_read(&sheet, false);
}

static ppr_status read_text(const char *text) {
    return read_path(write_file("t.csv", text));
}

/* Reads cells, written with | between them, as the column x. */
static void read_cells(char separator, const char *cells) {
    char *text = format("first_name%cx\n", separator);
    for (const char *cell = cells; cell != nullptr;) {
        const int length = (int)strcspn(cell, "|");
        text = format("%sa%c\"%.*s\"\n", text, separator, length, cell);
        cell = cell[length] != '\0' ? cell + length + 1 : nullptr;
    }
    OK(read_text(text));
}

static const struct {
    const char *text;
    uint32_t last_line;
} layouts[] = {
    {"first_name,x\nAnn,1.5\nBo,-2\n", 3},
    {"first_name,x\r\nAnn,1.5\r\nBo,-2", 3},
    {"first_name,x\rAnn,1.5\rBo,-2\r", 3},
    {"\xEF\xBB\xBF\"first_name\",\"x\"\n\"Ann\",\"1.5\"\n\"Bo\",\"-2\"\n", 3},
    {"first_name;x\nAnn;1,5\nBo;-2\n;\n;\n", 3},
    {"first_name\tnote\tx\nAnn\t\t1.5\nBo\ta, b; c\t-2\n", 3},
    {"The \"x\" of 2024, by name\n\nx,,\nfirst_name,x,\nAnn,1.5,\n\n  \n,,\nBo,-2,\n", 9},
    {"sep=;\r\n X ; First Name \r\n 1,5 ;\u00A0Ann \r\n\u22122;\" Bo\"\r\n", 4},
    {",first.name,\"long\nnote\",x\n0,Ann,\"a\r\n\"\"b\"\"\",15e-1\n1,Bo,,-2.0\n", 5},
};

START_TEST(every_layout_reads_alike) {
    double *values = nullptr;
    OK(read_text(layouts[_i].text));
    ck_assert_uint_eq(sheet.rows, 2);
    ck_assert_str_eq(ppr_cell(first, 0), "Ann");
    ck_assert_str_eq(ppr_cell(first, 1), "Bo");
    OK(ppr_column_numbers(&sheet.pool, second, &values));
    ck_assert_double_eq(values[0], 1.5);
    ck_assert_double_eq(values[1], -2);
    ck_assert_uint_eq(sheet.lines[1], layouts[_i].last_line);
    clear_sheet();
}
END_TEST

static const char *const malformed[][2] = {
    {"", "t.csv is empty"},
    {"first_name,x\n", "no rows below"},
    {"first_name,y\na,1\n", "no column 'x'; line 1 has 'first_name', 'y'"},
    {"first_name,x,x\na,1,2\n", "line 1: columns 2 and 3 are both called 'x'"},
    {"first_name,x\na,1\nb\n", "line 3, column 2: the header has 2 columns"},
    {"first_name,x\na,1,5\n", "line 2, column 3: the header has 2 columns"},
    {"first_name,x\na,1\nb,\"2\nc,3\n", "line 3, column 2: a quote"},
    {"first_name,x\n\"a\"b,1\n\"c\",2\n", "line 2, column 1: a quote"},
    {"first_name,x\na,1\nb,caf\xE9\n", "line 3, column 2: this is not UTF-8"},
    {"first_name,x\n\xC0\xAF,1\n", "not UTF-8"},
    {"first_name,x\n\xED\xA0\x80,1\n", "not UTF-8"},
    {"first_name,x,Gr\xF6\xDF\na,1,2\n", "line 1, column 3: this is not UTF-8"},
    {"Title\nfirst_name;x;Gr\xF6\xDF\na;1;2\n", "not UTF-8"},
    {"first_name,note,x\na,b,1\nTotal,,1\n", "line 3, column 1: this looks like a row of totals"},
    {"\xFF\xFEx", "UTF-16"},
};

START_TEST(a_malformed_table_is_refused_by_place) {
    FAILS(read_text(malformed[_i][0]), PPR_ERROR_FORMAT, malformed[_i][1]);
    clear_sheet();
}
END_TEST

START_TEST(what_is_no_table_is_refused) {
    FAILS(read_path(scratch_path("absent.csv")), PPR_ERROR_FILE, "absent.csv");
    FAILS(read_path(scratch_path("")), PPR_ERROR_FILE, "cannot read");
    const char *path = scratch_path("t.csv");
    run_command(format("printf 'first_name,x\\na\\000b,1\\n' > %s", path), nullptr, nullptr);
    FAILS(read_path(path), PPR_ERROR_FORMAT, "line 2, column 1: this is not UTF-8");
    FAILS(read_text(format("first_name,x\na,\"%5000000s", "b")), PPR_ERROR_FORMAT, "4 MiB");
    clear_sheet();
}
END_TEST

/* The rows are 13 bytes long and the title's length varies, so a block ends at each of them. */
START_TEST(rows_survive_the_end_of_a_block) {
    constexpr uint32_t ROWS = 81000;
    const char *path = scratch_path("long.csv");
    FILE *file = fopen(path, "wb");
    ck_assert_ptr_nonnull(file);
    fprintf(file, "T%*s\r\nfirst_name,x\r\n", _i, "");
    for (uint32_t row = 0; row < ROWS; row++) {
        fprintf(file, "\"\u00E9\",%06u\r\n", row);
    }
    fclose(file);
    double *values = nullptr;
    OK(read_path(path));
    OK(ppr_column_numbers(&sheet.pool, second, &values));
    ck_assert_uint_eq(sheet.rows, ROWS);
    uint32_t right = 0;
    for (uint32_t row = 0; row < ROWS; row++) {
        right += values[row] == row && sheet.lines[row] == row + 3;
    }
    ck_assert_uint_eq(right, ROWS);
    clear_sheet();
}
END_TEST

typedef struct conversion {
    char separator;
    const char *cells;
    double wanted; /* Of the first cell. */
    const char *refusal;
} conversion;

static void check_conversion(ppr_status status, const double *values, conversion item) {
    if (item.refusal != nullptr) {
        FAILS(status, PPR_ERROR_FORMAT, item.refusal);
    } else {
        OK(status);
        ck_assert_msg(values[0] == item.wanted || (isnan(values[0]) && isnan(item.wanted)),
                      "%s gave %.17g", item.cells, values[0]);
    }
    clear_sheet();
}

static const conversion numbers[] = {
    {',', "0.1", .wanted = 0.1},
    {',', "0.30000000000000004", .wanted = 0.30000000000000004},
    {',', "+.5", .wanted = 0.5},
    {',', "1.5E+03", .wanted = 1500},
    {',', "TRUE", .wanted = 1},
    {',', "NA", .wanted = NAN},
    {',', "1.234", .wanted = 1.234},
    {',', "1,234.5", .wanted = 1234.5},
    {',', "1,234,567", .wanted = 1234567},
    {',', "1,234|0.5", .wanted = 1234},
    {',', "1,234|0,5", .wanted = 1.234},
    {';', "1,234", .wanted = 1.234},
    {';', "1.234|0,5", .wanted = 1234},
    {';', "1.234|0.125", .wanted = 1.234},
    {';', "-1.234,5", .wanted = -1234.5},
    {';', "1\u00A0234,5", .wanted = 1234.5},
    {'\t', "2,5e-1", .wanted = 0.25},
    {',', "7|1,234", .refusal = "line 3, column 'x': '1,234' is ambiguous"},
    {';', "1.234", .refusal = "may be 1.234 or 1234"},
    {';', "1,234|0.5|0,5", .refusal = "ambiguous"},
    {',', "1|inf", .refusal = "line 3, column 'x': 'inf' is not a finite number"},
    {',', "1e999", .refusal = "not a finite number"},
    {',', "0x10", .refusal = "not a finite number"},
    {',', "--1", .refusal = "not a finite number"},
    {',', "1,23,4", .refusal = "not a finite number"},
    {',', "60%", .refusal = "not a finite number"},
};

START_TEST(numbers_are_read_or_refused) {
    double *values = nullptr;
    read_cells(numbers[_i].separator, numbers[_i].cells);
    const ppr_status status = ppr_column_numbers(&sheet.pool, second, &values);
    check_conversion(status, values, numbers[_i]);
}
END_TEST

START_TEST(numbers_round_as_the_c_library_does) {
    char *cells = format("1");
    double wanted[300] = {1};
    for (int i = 1; i < 300; i++) {
        const char *cell = format("%.*f", i % 19, sin(i) * pow(10, i % 7));
        wanted[i] = strtod(cell, nullptr);
        cells = format("%s|%s", cells, cell);
    }
    double *values = nullptr;
    read_cells(',', cells);
    OK(ppr_column_numbers(&sheet.pool, second, &values));
    for (int i = 0; i < 300; i++) {
        ck_assert_double_eq(values[i], wanted[i]);
    }
    clear_sheet();
}
END_TEST

/* From `date -u -d '2024-03-01 18:30' +%s`, and the like. */
constexpr double EVENING = 1709317800;
constexpr double MIDNIGHT = 1709251200;

static const conversion moments[] = {
    {',', "2024-03-01 18:30", .wanted = EVENING},
    {',', "2024-03-01T18:30:00.25Z", .wanted = EVENING + 0.25},
    {',', "2024-03-01T20:00:00+01:30", .wanted = EVENING},
    {',', "2024-03-01 13:30:00 -0500", .wanted = EVENING},
    {',', "2024/3/1", .wanted = MIDNIGHT},
    {',', "01.03.2024 18:30", .wanted = EVENING},
    {',', "01.03.24", .wanted = MIDNIGHT},
    {',', "1/3/2024 6:30 PM|13/3/2024", .wanted = EVENING},
    {',', "3/1/2024 12:00 am|3/13/2024", .wanted = MIDNIGHT},
    {',', "3/1/24|3/13/24", .wanted = MIDNIGHT},
    {',', "1 Mar 2024", .wanted = MIDNIGHT},
    {',', "01-MAR-24 18:30", .wanted = EVENING},
    {',', "Friday, March 1, 2024 18:30", .wanted = EVENING},
    {',', "1969-12-31", .wanted = -86400},
    {',', "2100-03-01", .wanted = 4107542400},
    {',', "18:30", .wanted = 66600},
    {',', "45352.5", .wanted = 45352.5},
    {',', "1/1/2024|1/3/2024", .refusal = "line 3, column 'x': the date '1/3/2024' is ambiguous"},
    {',', "22/07/15", .refusal = "ambiguous"},
    {',', "13/1/2024|1/13/2024", .refusal = "line 3, column 'x': '1/13/2024' has its day and"},
    {',', "2023-02-28|2023-02-29", .refusal = "'2023-02-29' is not a date"},
    {',', "2023-02-29", .refusal = "'2023-02-29' is not a date"},
    {',', "2024-03-01|2024-03-01 25:00", .refusal = "not a date"},
    {',', "2024-03-01 18:30Z|2024-03-01 19:30", .refusal = "only one has a time zone"},
    {',', "2024-03-01|18:30", .refusal = "only one has a date"},
    {',', "2024-03-01|NA", .refusal = "line 3, column 'x': the value is missing"},
    {',', "1|", .refusal = "line 3, column 'x': the value is missing"},
};

START_TEST(dates_are_read_or_refused) {
    double *values = nullptr;
    read_cells(',', moments[_i].cells);
    const ppr_status status = ppr_column_order(&sheet.pool, second, &values);
    check_conversion(status, values, moments[_i]);
}
END_TEST

static const struct {
    ppr_label_kind kind;
    const char *cells;
    const char *labels;
} label_cases[] = {
    {PPR_VALUES, "WORK|work|work|work.|at  home|At home|At home|NA|?", "At home, work"},
    {PPR_VALUES, "1.0|True|1|1.0|0.0|b|10|2", "0, 1, 10, 2, b"},
    {PPR_NAMES, "Büro|BÜRO|Büro|BU\u0308RO|Buro|дом|ДОМ|дом|家|宅", "Büro, Buro, дом, 家, 宅"},
    {PPR_NAMES,
     "àåçëïñöùýÿ|àåçëïñöùýÿ|a\u0300a\u030Ac\u0327e\u0308i\u0308n\u0303o\u0308u\u0300y\u0301y\u0308",
     "àåçëïñöùýÿ"},
    {PPR_CODES, "10|2.0|01", "2, 01, 10"},
    {PPR_NAMES, "08938953|8938953|525e5427|1e3|1000|NA|",
     "08938953, 8938953, 525e5427, 1e3, 1000, NA"},
    {PPR_EXACT_NAMES, "a|A|a", "a, A"},
};

START_TEST(spellings_become_labels) {
    read_cells(',', label_cases[_i].cells);
    ppr_labels labels = {.pool = &sheet.pool, .kind = label_cases[_i].kind};
    uint32_t *codes = nullptr;
    OK(ppr_labels_read(&labels, second, &codes));
    const ppr_label list = ppr_names_list(&labels.names);
    ck_assert_str_eq(list.text, label_cases[_i].labels);
    clear_sheet();
}
END_TEST

static const char *const fields[][2] = {
    {"plain", "plain"}, {"=1+1", "'=1+1"},  {"@SUM(A1)", "'@SUM(A1)"},
    {"-1", "-1"},       {"-1+2", "'-1+2"},  {"'=1", "''=1"},
    {"'tis", "'tis"},   {"a;b", "\"a;b\""}, {"+\"a\",\n`b`", "\"'+\"\"a\"\",\n`b`\""},
};

START_TEST(a_written_field_stays_text_and_reads_back) {
    char written[64];
    ppr_text text = ppr_text_start(written, sizeof written);
    ppr_csv_write_text(&text, fields[_i][0]);
    ck_assert_str_eq(written, fields[_i][1]);
    OK(read_text(format("first_name,x\n%s,1\n", written)));
    ck_assert_str_eq(first->cells, fields[_i][0]);
    clear_sheet();
}
END_TEST

START_TEST(a_german_host_changes_nothing) {
    if (run_command(format("localedef -i de_DE -f ISO-8859-1 %s", scratch_path("de_DE")), nullptr,
                    nullptr) != 0) {
        puts("SKIPPED: the German locale cannot be built without the locales package");
        return;
    }
    setenv("LOCPATH", scratch_path(""), 1);
    ck_assert_ptr_nonnull(setlocale(LC_ALL, "de_DE"));
    ck_assert_str_eq(format("%.1f", 0.5), "0,5");
    ppr_domain *domain = nullptr;
    const char *header = "state,action,next_state,probability,reward";
    OK(ppr_csv_read_domain(ctx, write_file("t.csv", format("%s\na,go,b,1.0,2.5e-1\n", header)),
                           nullptr, &domain));
    double values[2];
    uint32_t policy[2];
    char text[64];
    OK(ppr_domain_solve(ctx, domain, nullptr, values, nullptr, policy));
    OK(ppr_csv_write_solution(ctx, domain, values, policy, text, sizeof text, nullptr));
    ck_assert_str_eq(text, "state,action,value\na,go,0.25\nb,,0\n");
    ppr_domain_free(domain);
    FAILS(ppr_csv_read_domain(ctx, write_file("t.csv", format("%s\na,go,b,0.5,0\n", header)),
                              nullptr, &domain),
          PPR_ERROR_FORMAT, "sum to 0.5,");
    double edge = 0;
    ck_assert_uint_eq(ppr_choose_edges((double[]){0.11, 0.26, 0.34, 0.45}, 4, 2, &edge), 1);
    ck_assert_double_eq(edge, 0.3);
    setlocale(LC_ALL, "C");
}
END_TEST

START_TEST(bins_suit_a_skewed_column_with_many_zeros) {
    double values[1000] = {};
    for (int i = 700; i < 1000; i++) {
        values[i] = exp((i - 699) / 40.0);
    }
    double edges[3];
    ck_assert_uint_eq(ppr_choose_edges(values, 1000, 4, edges), 3);
    /* The thirds of what is not zero end at 12.2 and 148.4. */
    ck_assert_double_eq(edges[0], 0);
    ck_assert_double_eq(edges[1], 10);
    ck_assert_double_eq(edges[2], 100);
    ck_assert_uint_eq(ppr_choose_edges(values, 700, 4, edges), 0);
    ck_assert_uint_eq(ppr_choose_edges((double[]){1, 9, 9, 9, 9, 9, 9, 9}, 8, 4, edges), 1);
    ck_assert_double_eq(edges[0], 1);
}
END_TEST

void add_tests(TCase *tests) {
    if (!can_read_csv()) {
        return;
    }
    tcase_add_loop_test(tests, every_layout_reads_alike, 0, COUNT(layouts));
    tcase_add_loop_test(tests, a_malformed_table_is_refused_by_place, 0, COUNT(malformed));
    tcase_add_test(tests, what_is_no_table_is_refused);
    tcase_add_loop_test(tests, rows_survive_the_end_of_a_block, 0, 13);
    tcase_add_loop_test(tests, numbers_are_read_or_refused, 0, COUNT(numbers));
    tcase_add_test(tests, numbers_round_as_the_c_library_does);
    tcase_add_loop_test(tests, dates_are_read_or_refused, 0, COUNT(moments));
    tcase_add_loop_test(tests, spellings_become_labels, 0, COUNT(label_cases));
    tcase_add_loop_test(tests, a_written_field_stays_text_and_reads_back, 0, COUNT(fields));
    tcase_add_test(tests, a_german_host_changes_nothing);
    tcase_add_test(tests, bins_suit_a_skewed_column_with_many_zeros);
}
