// The style sheet of the report. Each class runN and waitN sets one colour, --c.
#pragma once

#include <cstddef>
#include <string_view>

namespace canopy::sim {

inline constexpr std::size_t run_colours = 8;

inline constexpr std::string_view report_style = R"css(
* { box-sizing: border-box; print-color-adjust: exact }
body { margin: 0; background: #f3f5f7; color: #1c2733;
  font: 14px/1.45 system-ui, "Segoe UI", Roboto, "Liberation Sans", sans-serif }
main { max-width: 1240px; margin: auto; padding: 24px 20px; display: grid; gap: 14px;
  grid-template-columns: repeat(2, minmax(0, 1fr)) }
header, footer, .wide { grid-column: 1 / -1 }
h1 { margin: 0; font-size: 25px; letter-spacing: -.01em; overflow-wrap: anywhere }
h2 { margin: 0 0 8px; font-size: 15px }
h2 small { margin-left: 8px; font-size: 12px; font-weight: 400 }
p { margin: 4px 0 0 }
small, footer, .choices, .key, thead th { color: #5b6875 }
footer { font-size: 12px; overflow-wrap: anywhere }
.finding { font-size: 16px }
section { background: #fff; border: 1px solid #dfe4e9; border-radius: 8px; padding: 14px 18px;
  overflow-x: auto; break-inside: avoid }

table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums }
#totals th, #totals td { padding: 7px 8px; text-align: right; white-space: nowrap }
#totals thead th { font-size: 12px; font-weight: 400; white-space: normal; vertical-align: bottom }
#totals tbody tr { border-top: 1px solid #e8ecef }
#totals tr > :first-child { text-align: left; padding-left: 0; white-space: normal }
#totals small { display: block; font-weight: 400 }
#totals .best { font-weight: 700; color: #09633f; background: #e6f5ee }
.listing th, .listing td { padding: 3px 8px; text-align: right; white-space: nowrap }
.listing thead th { font-size: 12px; font-weight: 400; white-space: normal; vertical-align: bottom }
.listing tbody tr { border-top: 1px solid #e8ecef }
.listing tr > :first-child, .words tr > :last-child { text-align: left }
.listing td small { display: block; font-size: 11px; line-height: 1; color: inherit }
.better { color: #09633f; background: #e6f5ee }
.worse { color: #96281e; background: #fcecea }
.tiles { display: grid; gap: 12px; margin: 0;
  grid-template-columns: repeat(auto-fit, minmax(94px, 1fr)) }
.tiles div { display: flex; flex-direction: column }
.tiles dt { order: 1; font-size: 12px; color: #5b6875 }
.tiles dd { margin: 0; font-size: 19px; font-weight: 600; white-space: nowrap }
.causes th { width: 38%; padding: 7px 12px 7px 0; font-weight: 400; text-align: left;
  overflow-wrap: anywhere }
.causes td { padding: 7px 0; font-size: 12px; line-height: 1.7; color: #5b6875; white-space: nowrap }
.causes tr + tr { border-top: 1px solid #e8ecef }
i { display: inline-block; width: 11px; height: 11px; margin-right: 7px; border-radius: 2px;
  background: var(--c, #c5ccd3); vertical-align: -1px }
.causes i { height: 15px; vertical-align: -3px }
.key { font-size: 12px }
.key span { margin-right: 16px }

svg { display: block; width: 100% }
text { font-size: 11px; fill: #5b6875; text-anchor: middle }
text.up { text-anchor: end; dominant-baseline: central }
.rule { stroke: #e8ecef }
.line { fill: none; stroke: var(--c); stroke-width: 1.5; stroke-linejoin: round }
.area { fill: var(--c); opacity: .12 }
.median { stroke: #1c2733; stroke-width: 2 }
rect { fill: var(--c) }
#gantt rect { stroke: #fff; stroke-width: .3 }
#gantt rect:hover { stroke: #1c2733; stroke-width: 1.5 }

#gantt:has(input) { display: flex; flex-wrap: wrap; gap: 6px; align-items: baseline }
#gantt h2 { margin-right: auto }
#gantt input { position: absolute; opacity: 0 }
#gantt label { padding: 2px 10px; border: 1px solid #dfe4e9; border-radius: 6px; font-size: 12px;
  cursor: pointer }
#gantt input:checked + label { border-color: #1c2733; font-weight: 600 }
#gantt input:focus-visible + label { outline: 2px solid #0072b2 }
#gantt label + div { display: none; order: 1; width: 100% }
#gantt input:checked + label + div { display: block }

.run0 { --c: #0072b2 } .run1 { --c: #e69f00 } .run2 { --c: #009e73 } .run3 { --c: #cc79a7 }
.run4 { --c: #56b4e9 } .run5 { --c: #d55e00 } .run6 { --c: #7a5cc6 } .run7 { --c: #6b7782 }
.wait0 { --c: #bcd9e8 } .wait1 { --c: #7fb2d0 } .wait2 { --c: #f2cf85 } .wait3 { --c: #e8945a }
.wait4 { --c: #b9484e }

@media screen and (max-width: 820px) { section { grid-column: 1 / -1 } }
@media print { body { background: #fff } }
)css";

}  // namespace canopy::sim
