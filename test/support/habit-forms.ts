/** More forms for random-clause.ts: functions that take values apart, nested data, rows and aggregates. */
const lines = text => text.trim().split(/\s*\n\s*/);

export const MORE_KINDS = {
  // DuckDB compares spellings by code points from 2.0.1, and its Node package is older.
  ascii: [["regexp_replace({text}, '[^ -~]', 'b', 'g')", "'ba a'", "'a longer text'", 'dayname(day)']],
  separator: [["','", "' '", "'a'", "''", "'ab'"]],
  capture: [["'(a)(b)?'", "'(\\d+)'", "'([a-z]*)'", "'^(.)'", "'(\\s|b$)'", "'(é|🙂)'"]],
  key: [["'a'", "'b'", "'é'", "'none'"]],
  path: [["'a'", "'b'", "'$.a'", "'$.b.c'", "'$.b[0]'", "'$.b[#-1]'", "'/b/1'", "'$'", '0', '-1']],
  format: [
    ["'%Y-%m'", "'%d/%m/%y %H:%M'", "'%a %-d %b, %I:%M:%S.%g %p'", "'%G-%V-%u %U %W %w %j'", "'%c.%f %%'", "'%A %B'"]
  ],
  readable: [["'%Y-%m-%d'", "'%d'", "'%m.%d'", "'%Y%m%d %H%M%S'", "'%-d %b %y'", "'%c.%f'", "'%Y %j %I %p'"]],
  zone: [["'UTC'", "'Europe/Paris'", "'Asia/Kolkata'", "'America/New_York'"]],
  width: [
    ['INTERVAL 15 MINUTE', "INTERVAL '7 days'", 'INTERVAL 5 MONTH', "INTERVAL '1 day 2 hours'", 'INTERVAL 1 YEAR']
  ],
  plain: [['day', 'ts_s', 'ts_ms', 'ts']],
  share: [['0', '0.1', '0.25', '0.5', '0.9', '0.99', '1']],
  measure: [['small', 'dec', 'i16', 'u8', 'pair.n', 'length(word)', '(small / 4)']],
  integer: [['small', 'i16', 'i32', 'i64', 'u32', '{whole}', '{whole}']],
  words: [
    lines(`
      string_split({text}, 'a')
      string_split({text}, ' ')
      regexp_extract_all({text}, {capture}, 1)
      regexp_split_to_array({text}, {capture})
      map_keys(attrs)
      map_values(attrs)
      json_keys(doc)
      map_extract(attrs, {key})
      [{string}, {string}, NULL]`)
  ],
  numbers: [['tags', 'tags', 'tags[2:]', 'tags[{whole}:{whole}]', '[1, small]', 'ARRAY[7, 5]', '[{whole}, NULL]']]
};

export const MORE_FORMS = {
  number: lines(`
    mod({number}, {whole})
    gcd({integer}, {integer})
    ({integer} & {integer})
    ({integer} | {integer})
    xor({integer}, {integer})
    (i64 >> small)
    (i64 << small)
    even({tame})
    round(tanh({tame}) + asinh(small) + acosh(small) + atanh(small / 200), 3)
    round(sinh(small / 20) * cosh(small / 20), 3)
    strpos({text}, {string})
    position({string} IN {text})
    strlen({text})
    ascii({text})
    unicode({text})
    levenshtein({ascii}, {ascii})
    damerau_levenshtein({ascii}, {ascii})
    hamming({ascii}, {ascii})
    (jaccard({ascii}, {ascii}) * 5)
    (jaro_similarity({ascii}, {ascii}) * 5)
    (jaro_winkler_similarity({ascii}, {ascii}) * 5)
    len({words})
    list_position({numbers}, {whole})
    list_min({numbers})
    list_max({numbers})
    list_sum({numbers})
    list_avg({numbers})
    list_count({numbers})
    list_unique({words})
    list_first({numbers})
    list_any_value({numbers})
    list_sort({numbers})[{whole}]
    list_reverse({numbers})[1]
    len(list_distinct({words}))
    list_sum(list_intersect({numbers}, [1, 5, 7]))
    len(list_concat({numbers}, {numbers}))
    len(list_filter(stops, lambda stop: stop.n {op} {whole} OR stop.s IN ({string}, word)))
    list_max(list_transform({numbers}, lambda x: x * small + len(list_filter(tags, lambda y: y < x))))
    list_sum(tags::DOUBLE[])
    round_even({tame} / 2, {whole} % 2)
    try({tame} // small)
    avg({measure}) FILTER (WHERE flag) OVER ()
    count(*) FILTER (word < 'a') OVER () / 10
    list_last({numbers})
    stops[{whole}].n
    pair['n']
    cardinality(attrs)
    json_array_length(doc, {path})
    TRY_CAST(doc ->> {path} AS DOUBLE)
    (epoch_ms({moment}) % 1000)
    (epoch_us({plain}) % 7)
    (epoch_ns(ts_ns) % 13)
    epoch_ms(wait)
    epoch(to_timestamp({tame}))
    (yearweek({moment}) % 100 + century({plain}) - decade({plain}) % 20)
    days_in_month({plain})
    date_sub('{step}', {plain}, {plain})
    year(age({plain}, {plain}))
    day(age({plain}, {plain}))
    month(age({plain}, {plain}))
    hour(zoned AT TIME ZONE {zone})
    avg({measure}) OVER ()
    (sum({measure}) OVER () / count(*) OVER ())
    (count({text}) OVER () % 7)
    min({column}) OVER ()
    max({tame}) OVER ()
    median({measure}) OVER ()
    quantile_cont({measure}, {share}) OVER ()
    quantile_disc({column}, {share}) OVER ()
    round(stddev({measure}) OVER (), 3)
    round(var_pop(small) OVER () / variance(small) OVER () * stddev_pop(small) OVER (), 3)`),
  text: lines(String.raw`
    split_part({text}, {separator}, {whole})
    {words}[{whole}]
    array_to_string({words}, '-')
    concat_ws({separator}, {text}, small)
    lpad({text}, {whole}, '0é')
    rpad({text}, small, '🙂x')
    repeat({text}, 2)
    reverse({text})
    translate({text}, 'abé', {string})
    nfc_normalize({text})
    chr(97 + small % 3)
    substring({text} FROM {whole} FOR 2)
    trim(LEADING 'a' FROM {text})
    word[{whole}:{whole}]
    word.lower()
    regexp_extract({text}, {capture})
    regexp_extract({text}, {capture}, 1, 'i')
    regexp_replace({text}, {capture}, '<\1>')
    regexp_replace({text}, {capture}, '', 'g')
    attrs[{key}]
    attrs.a
    list_transform({words}, lambda w: upper(w) || {string})[1]
    stops[{whole}].s
    (doc ->> {path})
    (doc -> 'b' ->> {path})
    json_extract_string(doc, {path})
    strftime({plain}, {format})
    strftime(zoned, {format})
    max({text}) OVER ()`),
  naive: lines(`
    date({plain})
    last_day({plain})
    time_bucket({width}, {plain})
    time_bucket({width}, ts, INTERVAL 1 HOUR)
    time_bucket({width}, ts_ms, TIMESTAMP {stamp})
    try_strptime({text}, {readable})
    try_strptime(strftime({plain}, {readable}), {readable})
    strptime(strftime(ts, '%d/%m/%Y %H:%M'), ['%Y', '%d/%m/%Y %H:%M'])
    make_date(2024, 1 + abs(small) % 12, 28)
    make_timestamp(2024, 3, 10, abs(small) % 24, 30, 0.5)
    make_timestamp(epoch_us(ts) + small)
    epoch_ms(epoch_ms(ts))
    (zoned AT TIME ZONE {zone})
    timezone({zone}, ts AT TIME ZONE {zone})
    timezone({zone}, day AT TIME ZONE {zone})
    date_add({plain}, to_days(small))
    max({plain}) OVER ()
    median(day) OVER ()`),
  zoned: ['time_bucket({width}, zoned)', 'min(zoned) OVER ()'],
  test: lines(`
    {text} ~ {regex}
    {text} !~* {regex}
    {text} ~~* {pattern}
    {text} {not}GLOB '[a-c]*'
    {text} GLOB '*a*b'
    word COLLATE NOCASE {op} {string}
    {string} {not}IN word
    (small, word) {not}IN (({whole}, {string}), (1, 'a'), (1, NULL), (NULL, 'b'))
    (small, pair.n, flag) {op} ({whole}, i8, TRUE)
    {column} {op} ANY([{whole}, {whole}])
    small {op} ALL([{whole}, NULL])
    small {op} ANY({numbers})
    small {op} ALL({numbers})
    {string} = ANY(string_split(word, 'a'))
    word <> ALL(map_values(attrs))
    list_has_any({numbers}, {numbers})
    list_has_all({words}, {words})
    tags && [{whole}, 5]
    tags <@ {numbers}
    map_contains(attrs, {key})
    {key} {not}IN attrs
    json_exists(doc, {key})
    json_valid({text})
    make_time(abs(small) % 24, 30, 0) {op} clock
    {moment} < now() - {interval}
    day < current_date`)
};
