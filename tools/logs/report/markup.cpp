#include "tools/logs/report/markup.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tools/cli/output.hpp"

namespace cued::logs {
namespace {

constexpr std::string_view pageHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>cued report</title>
<style>
:root { color-scheme: light dark; --ink: #1c2430; --paper: #fff; --faint: #667085; --well: #f1f3f7;
        --sound: #2563c9; --bad: #c81e2c; --good: #14804a; --warn: #b86e00; }
@media (prefers-color-scheme: dark) {
  :root { --ink: #e4e8ef; --paper: #12161d; --faint: #97a1b3; --well: #1d232e;
          --sound: #6ea8ff; --bad: #ff6b73; --good: #4cc98a; --warn: #f0b040; }
}
body { font: 15px/1.5 system-ui, sans-serif; color: var(--ink); background: var(--paper);
       max-width: 84rem; margin: 2rem auto; padding: 0 1.5rem; overflow-wrap: anywhere; }
h1 { font-size: 1.4rem; } h2 { font-size: 1.1rem; }
section { border-top: 1px solid var(--well); margin-top: 2rem; }
.failed { color: var(--bad); } .passed { color: var(--good); } .note, dt, .key { color: var(--faint); }
dl { display: flex; flex-wrap: wrap; gap: .5rem 2.5rem; } dd { margin: 0; font-size: 1.15rem; }
dt, .key { font-size: .8rem; }
li button { font: inherit; color: inherit; background: none; border: 0; padding: 0; text-align: left; cursor: pointer; }
li button:hover { text-decoration: underline; }
audio { width: 100%; margin-bottom: 1rem; }
.chart { --names: min(11rem, 25vw); position: relative; display: grid; gap: 3px 0;
         grid-template-columns: var(--names) minmax(0, 1fr); align-items: center; font-size: .85rem; }
.name { padding-right: .6rem; text-align: right; overflow: hidden; white-space: nowrap; text-overflow: ellipsis; }
.chart svg, .chart img { display: block; width: 100%; height: 24px; background: var(--well); }
.chart svg.wave { height: 72px; } .chart img { height: 200px; }
.sound { fill: var(--sound); } .limited { fill: var(--warn); }
.played, .skipped { stroke: var(--ink); vector-effect: non-scaling-stroke; } .skipped { stroke: var(--warn); stroke-width: 3; }
.ruler, .pitches { position: relative; color: var(--faint); font-size: .75rem; white-space: nowrap; }
.ruler { height: 2.4rem; overflow: hidden; } .ruler span { position: absolute; bottom: 0; border-left: 1px solid; padding-left: 3px; }
.pitches { height: 200px; } .pitches span { position: absolute; right: .6rem; transform: translateY(50%); }
.overlay { position: absolute; inset: 0 0 0 var(--names); cursor: pointer; }
.mark, .playhead { position: absolute; top: 0; bottom: 0; border-left: 2px solid var(--bad); }
.mark b { position: absolute; background: var(--bad); color: var(--paper); padding: 0 4px; font-size: .75rem; white-space: nowrap; }
.playhead { border-left: 1px solid var(--good); }
</style>
)";

constexpr std::string_view pageScript = R"(<script>
for (const section of document.querySelectorAll('section:has(audio)')) {
  const audio = section.querySelector('audio');
  const overlay = section.querySelector('.overlay');
  const seconds = Number(overlay.dataset.seconds);
  const follow = () => {
    section.querySelector('.playhead').style.left = `${100 * audio.currentTime / seconds}%`;
    if (!audio.paused) requestAnimationFrame(follow);
  };
  audio.onplay = audio.onseeked = follow;
  overlay.onclick = event => {
    const box = overlay.getBoundingClientRect();
    audio.currentTime = seconds * (event.clientX - box.left) / box.width;
  };
  for (const button of section.querySelectorAll('button')) {
    button.onclick = () => {
      audio.currentTime = Math.max(button.dataset.ms / 1000 - 0.5, 0);
      audio.play();
    };
  }
}
</script>
</html>
)";

std::string findingHtml(const Finding& finding) {
    return (finding.line != 0 ? fmt::format("line {}, ", finding.line) : "") + escaped(describe(finding));
}

std::string sectionHtml(const Result& result) {
    std::string html = fmt::format("<section>\n<h2>{0} <span class=\"{1}\">{1}</span></h2>\n",
                                   escaped(result.log.string()), result.passed() ? "passed" : "failed");
    if (result.unreadable) html += "<p class=\"failed\">" + escaped(*result.unreadable) + "</p>\n";
    html += "<ol class=\"failed\">\n";
    for (const Finding& failure : result.failures())
        html +=
            fmt::format("<li><button data-ms=\"{}\">{}</button></li>\n", failure.ms, findingHtml(failure));
    html += "</ol>\n";
    for (const Finding& note : result.notes) html += "<p class=\"note\">" + findingHtml(note) + "</p>\n";
    return html + result.picture + "</section>\n";
}

std::string testCaseXml(const Result& result, std::string_view name, const std::string& inside) {
    return fmt::format("    <testcase classname=\"{0}\" file=\"{0}\" name=\"{1}\">{2}</testcase>\n",
                       escaped(result.log.string()), escaped(name), inside);
}

std::string failureXml(const Result& result, const Verdict& verdict) {
    if (verdict.failures.empty()) return {};
    std::string lines;
    for (const Finding& failure : verdict.failures) lines += escaped(describe(result.log, failure)) + '\n';
    return fmt::format("<failure message=\"{}\">{}</failure>", escaped(describe(verdict.failures.front())),
                       lines);
}

std::string suiteXml(const Result& result) {
    std::string cases;
    for (const Verdict& verdict : result.verdicts)
        cases += testCaseXml(result, verdict.name, failureXml(result, verdict));
    if (result.unreadable)
        cases +=
            testCaseXml(result, "can be read", "<error message=\"" + escaped(*result.unreadable) + "\"/>");
    std::string notes;
    for (const Finding& note : result.notes) notes += escaped(describe(result.log, note)) + '\n';
    if (!notes.empty()) cases += "    <system-out>" + notes + "</system-out>\n";
    const std::size_t errors = result.unreadable ? 1 : 0;
    return fmt::format(
        "  <testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" time=\"{:.3f}\">\n{}  "
        "</testsuite>\n",
        escaped(result.log.string()), result.verdicts.size() + errors,
        std::ranges::count_if(result.verdicts, [](const Verdict& each) { return !each.failures.empty(); }),
        errors, result.seconds, cases);
}

}  // namespace

std::string escaped(std::string_view text) {
    // The last two are valid Unicode, and have no spelling in XML.
    constexpr std::pair<std::string_view, std::string_view> spellings[] = {{"&", "&amp;"},
                                                                           {"<", "&lt;"},
                                                                           {">", "&gt;"},
                                                                           {"\"", "&quot;"},
                                                                           {"\xEF\xBF\xBE", "\\ufffe"},
                                                                           {"\xEF\xBF\xBF", "\\uffff"}};
    const std::string printable = cli::harmless(text);
    std::string out;
    for (std::string_view rest = printable; !rest.empty();) {
        const auto* special =
            std::ranges::find_if(spellings, [&](const auto& each) { return rest.starts_with(each.first); });
        const bool plain = special == std::end(spellings);
        out += plain ? rest.substr(0, 1) : special->second;
        rest.remove_prefix(plain ? 1 : special->first.size());
    }
    return out;
}

std::string junitXml(std::span<const Result> results) {
    std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"cuectl test\">\n";
    for (const Result& result : results) xml += suiteXml(result);
    return xml + "</testsuites>\n";
}

std::string reportHtml(std::span<const Result> results) {
    std::string html{pageHead};
    html += "<h1>cued report</h1>\n";
    if (results.size() > 1)
        html += fmt::format("<p>{} of {} logs passed.</p>\n", std::ranges::count_if(results, &Result::passed),
                            results.size());
    for (const bool passed : {false, true}) {
        for (const Result& result : results) {
            if (result.passed() == passed) html += sectionHtml(result);
        }
    }
    return html.append(pageScript);
}

}  // namespace cued::logs
