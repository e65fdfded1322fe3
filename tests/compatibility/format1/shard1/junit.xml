<?xml version="1.0"?>
<testsuites name="shapefuzz" tests="2" failures="1" errors="0" time="6.001">
  <testsuite name="search.cpu" tests="2" failures="1" errors="0" skipped="0" time="6.001">
    <testcase classname="search.cpu" name="frozen/right/draws" time="2.956" />
    <testcase classname="search.cpu" name="frozen/wrong/exception" time="3.044">
      <failure message="raises c10::Error" type="fail">raises c10::Error
  samples[0]  f32[L=1]  [0]
  samples[1]  f32[L=2]  [0, 0]
  error       stack expects each tensor to be equal size, but got [1] at entry 0 and [2] at entry 1
  op          stack [1] x [2]: raised
  rule        none yet; a longer time to explain may find one
  passes      with max_L=1
  shrunk      from f32[L=1], f32[L=3], f32[L=2], f32[L=1] in 43 calls
frozen replay shard1/findings/frozen-wrong-03176d9f.json

</failure>
    </testcase>
  </testsuite>
</testsuites>
