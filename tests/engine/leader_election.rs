//! client-go's leader election. A rival looks every 2 to 4.4 s, which leaves ranges.

use leaseline::analysis::Why;

cases! {
    rival_leads_at_its_first_look_after_the_release: "
        lock = { recipe = 'k8s-lease' }
        expect = { verdict = 'safe', lock_wait_p99 = '41.2s', within = '2.3s' }",

    // A stops at 16 s, and B may lead from 19 s.
    leader_that_is_cut_off_stops_in_time: "
        lock = { recipe = 'k8s-lease' }
        fault = [{ kind = 'partition', on = 'A', at = '5s' }]
        expect = { double_hold = '0s' }",

    unless_it_is_slow_to_stop: "
        lock = { recipe = 'k8s-lease', stop_after = '20s' }
        fault = [{ kind = 'partition', on = 'A', at = '5s' }]
        expect = { double_hold = '5s' }",

    frozen_leader_goes_on: "
        lock = { recipe = 'k8s-lease' }
        fault = [{ kind = 'pause', on = 'A', at = '5s', for = '30s' }]
        expect = { double_hold = '5s' }" => Why::Halted { .. },

    // The Lease lapsed long ago by its own times, which no rival goes by.
    late_rival_watches_for_a_whole_duration: "
        lock = { recipe = 'k8s-lease' }
        client = [{ name = 'A', work = '40s' }, { name = 'B', start = '5m' }]
        fault = [{ kind = 'crash', on = 'A', at = '3s' }]
        expect = { lock_wait_p99 = '17.2s', within = '2.3s' }",

    // A last renews at 4 s and stops at 16 s. Its later renewals are in the server's buffers.
    paused_server_drops_the_renewals_that_were_cancelled: "
        lock = { recipe = 'k8s-lease' }
        fault = [{ kind = 'pause', on = 'r1', at = '5s', for = '12s' }]
        expect = { orphan = '3s' }",

    clock_of_the_server_does_not_matter: "
        lock = { recipe = 'k8s-lease' }
        fault = [{ kind = 'clock-jump', on = 'r1', at = '5s', by = '1h' }]
        expect = { verdict = 'safe' }",
}
