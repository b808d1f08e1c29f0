<?xml version='1.0' encoding='utf-8'?>
<testsuites>
  <testsuite name="derivations check" package="derivations" id="0" hostname="localhost" timestamp="2026-12-31T00:26:59" time="0.088" tests="0" failures="0" errors="0" skipped="0">
    <properties />
    <system-out />
    <system-err />
  </testsuite>
</testsuites>
