"""What a restart makes of input files that have changed since its snapshot."""
from restarts import FILES, ROWS, STATE, TUMBLING, assert_complete, run_a_while


def test_a_bad_row_can_be_mended_but_rows_that_were_read_cannot_move(weir, events):
    good = events.texts[1]
    weir.write("in/1.csv", good + "bad\n")
    run_a_while(weir, TUMBLING).stop()
    assert f"in/1.csv:{ROWS // FILES + 2}: " in weir.run(TUMBLING, *STATE, status=1).stderr
    weir.write("in/1.csv", good.replace("\n", "\n\n", 1))
    assert "in/1.csv has changed in its first" in weir.run(TUMBLING, *STATE, status=1).stderr
    weir.write("in/1.csv", good)
    weir.write("in/new.csv", good)
    log = weir.run(TUMBLING, *STATE).stderr
    assert "the length of in/1.csv has changed" in log and "not read, such as in/new.csv" in log
    assert_complete(weir, events.answers[TUMBLING])


def test_a_file_that_has_grown_is_not_cut_within_a_row(weir, events):
    weir.write("in/1.csv", events.texts[1][:-2])
    run_a_while(weir, TUMBLING).stop()
    weir.write("in/1.csv", events.texts[1])
    weir.run(TUMBLING, *STATE)
    assert_complete(weir, events.answers[TUMBLING])
    weir.write("in/1.csv", events.texts[1] * 2)
    assert "in/1.csv has grown since it was finished" in weir.run(TUMBLING, *STATE).stderr
