// The library's advice is written for Python and the command line. Where the page has a control, it names that.

export const TYPES = {
  number: "Number",
  category: "Category",
  date: "Date",
  marked: "Marked or not",
  decimal_point: "Number, as 1,234.5",
  decimal_comma: "Number, as 1.234,5",
  day_first: "Date, day first",
  month_first: "Date, month first",
};

export const forThePage = (message) =>
  message
    .replace(/pass types=\{.*?: '(\w+)'\} \(--types\)/g, (_, type) => `set its type to “${TYPES[type]}”`)
    .replace(/, as in Effect\(\.\.\., instrument=.*?\)(?=\.)/g, " (under Ask, in More options)")
    .replace(/^Ask for Bounds\(.*\): /, "Under Ask, choose “What if a cause is hidden?” for ")
    .replace(/, as in event=.*(?=\.$)/, " (under Ask, as the outcome's value that counts)");
