#include "discretization/models/option/pricer.hpp"

#include "discretization/models/option/adi.hpp"
#include "discretization/models/option/implied.hpp"
#include "discretization/models/option/job.hpp"
#include "discretization/models/option/readout.hpp"

#include <omp.h>
#include <map>
#include <tuple>

namespace heptad::option {
namespace {

auto kind_of(const Task& task) {
  const Problem& problem = *task.problem;
  return std::make_tuple(Shape::of(task), problem.market.asset_count(), problem.market.has_jumps(),
                         problem.stepping.splitting(problem.market.axes()), problem.stepping.averaged,
                         problem.market.heston.has_value(), problem.market.has_local_volatility(),
                         task.time_grid.rates.size(), std::cref(task.time_grid.actions));
}

// On the CPU, a batch is sized to stay in the cache.
std::size_t most_members(const Context& context, const Task& task) {
  if (task.problem->market.axes() == 3) return 1;
  const Count nodes = context.on_gpu() ? 1 << 22 : omp_get_max_threads() * 8192;
  const Count steps = 1 << 21;
  return std::max<Count>(
      std::min(nodes / box_of(task.nodes).size(), steps / std::ssize(task.time_grid.rates)), 1);
}

void pass_date(Context& context, const Operator& equation, const Action& action, std::size_t step,
               State& state) {
  if (action.exercise_date) state.exercise(context, equation);
  if (action.barrier_date) state.knock_out(context, equation);
  for (int a = 0; a < max_assets; ++a) {
    if (action.dividend[a]) state.pay_dividend(context, equation, a, step);
  }
  if (action.exercise_just_before) state.exercise(context, equation);
}

std::vector<Solution> solve_batch(Context& context, Members members) {
  const auto assembling = context.timers().time(Phase::assembly);
  const Problem& first = *members[0]->problem;
  const Splitting splitting = first.stepping.splitting(first.market.axes());
  const std::vector<Action>& actions = members[0]->time_grid.actions;
  Differences differences(context, members);
  State state(context, members, differences);
  Adi adi(context, members, differences);
  Readout readout(context, members);

  const auto solving = context.timers().time(Phase::solve);
  for (std::size_t n = 0; n < actions.size(); ++n) {
    const std::size_t left = actions.size() - n;
    if (left < Readout::times) readout.take(context, static_cast<int>(left), state.value);
    context.poll();
    differences.hold_peaks(context, actions[n].american, state.value.in(), state.payoff.in());
    if (first.market.has_local_volatility()) differences.localise(context, n);
    const Operator equation = differences.at_step(n);
    adi.step(equation, actions[n].damped ? damping : splitting, actions[n].american, state);
    if (actions[n].exercise_just_before)
      differences.hold_peaks(context, false, state.value.in(), state.payoff.in());
    pass_date(context, equation, actions[n], n, state);
    if (actions[n].american && (left == 1 || !actions[n + 1].american)) readout.find_boundary(context, state);
  }
  readout.take(context, 0, state.value);

  std::vector<Solution> solutions = readout.solutions();
  if (std::ranges::any_of(members, &Task::keeps_surface)) {
    const std::vector<double> values = state.value.to_host();
    const Count size = box_of(members[0]->nodes).size();
    for (Count m = 0; m < std::ssize(members); ++m)
      solutions[m].surface.assign(values.begin() + m * size, values.begin() + (m + 1) * size);
  }
  return solutions;
}

// Solves tasks of one shape together, since one small mesh cannot fill a GPU. A task's solution does not
// depend on the others in its batch, but for rounding.
std::vector<Solution> solve_in_batches(Context& context, std::span<const Task> tasks) {
  std::map<decltype(kind_of(tasks[0])), std::vector<const Task*>> kinds;
  for (const Task& task : tasks) kinds[kind_of(task)].push_back(&task);

  std::vector<Solution> solutions(tasks.size());
  for (const auto& [kind, alike] : kinds) {
    const std::size_t size =
        divide_up(alike.size(), divide_up(alike.size(), most_members(context, *alike[0])));
    for (std::size_t first = 0; first < alike.size(); first += size) {
      const Members members = Members(alike).subspan(first, std::min(size, alike.size() - first));
      std::vector<Solution> solved = solve_batch(context, members);
      for (std::size_t m = 0; m < members.size(); ++m)
        solutions[members[m] - tasks.data()] = std::move(solved[m]);
    }
  }
  return solutions;
}

// Bounds the memory that a long book takes. Only a GPU needs many jobs to be kept busy.
std::size_t most_jobs(const Context& context) {
  return context.on_gpu() ? 16384 : 256 * omp_get_max_threads();
}

// Solves the next tasks of all jobs. Returns false if there were none.
bool take_a_round(Context& context, std::vector<std::optional<Job>>& jobs) {
  std::vector<std::vector<Task>> asked(jobs.size());
#pragma omp parallel for schedule(dynamic, 8) if (jobs.size() > 8)
  for (std::size_t n = 0; n < jobs.size(); ++n) asked[n] = jobs[n]->next_tasks();
  std::vector<Task> tasks;
  std::vector<std::size_t> firsts;
  for (std::vector<Task>& own : asked) {
    firsts.push_back(tasks.size());
    std::ranges::move(own, std::back_inserter(tasks));
  }

  std::vector<Solution> solutions = solve_in_batches(context, tasks);
#pragma omp parallel for schedule(dynamic, 8) if (jobs.size() > 8)
  for (std::size_t n = 0; n < jobs.size(); ++n) {
    const std::size_t count = asked[n].size();
    jobs[n]->take(std::span(tasks).subspan(firsts[n], count), std::span(solutions).subspan(firsts[n], count));
    // Freeing the tasks here shares that work among the threads.
    for (Task& task : std::span(tasks).subspan(firsts[n], count)) task = {};
  }
  return !tasks.empty();
}

std::vector<Quote> price_together(Context& context, std::span<const Problem> problems, bool keep_surfaces,
                                  const Progress& progress) {
  std::vector<std::optional<Job>> jobs(problems.size());
#pragma omp parallel for schedule(dynamic, 8) if (jobs.size() > 8)
  for (std::size_t n = 0; n < jobs.size(); ++n)
    jobs[n].emplace(problems[n], Limits::of(context.backend()), keep_surfaces);
  while (take_a_round(context, jobs)) {
    if (progress)
      progress(std::ranges::count_if(jobs, [](const std::optional<Job>& job) { return job->is_done(); }));
  }
  std::vector<Quote> quotes(jobs.size());
#pragma omp parallel for if (jobs.size() > 8)
  for (std::size_t n = 0; n < jobs.size(); ++n) {
    quotes[n] = std::move(jobs[n]->quote());
    jobs[n].reset();
  }
  return quotes;
}

// The searches for implied volatilities advance together, so that their trials are solved in batches.
std::vector<Quote> imply_and_price(Context& context, std::span<const Problem> problems, bool keep_surfaces,
                                   const Progress& progress) {
  std::vector<std::optional<VolatilitySearch>> searches(problems.size());
#pragma omp parallel for schedule(dynamic, 8) if (problems.size() > 8)
  for (std::size_t n = 0; n < problems.size(); ++n) {
    if (problems[n].quote) searches[n].emplace(problems[n]);
  }
  std::vector<Problem> asked;
  std::vector<std::size_t> askers;
  do {
    const std::vector<Quote> answers = price_together(context, asked, false, {});
    for (std::size_t n = 0; n < answers.size(); ++n)
      searches[askers[n]]->take(answers[n].greeks[Greeks::price]);
    asked.clear();
    askers.clear();
    for (std::size_t n = 0; n < problems.size(); ++n) {
      if (!searches[n] || searches[n]->status() != QuoteStatus::searching) continue;
      asked.push_back(searches[n]->trial());
      askers.push_back(n);
    }
    if (progress) progress(0);
  } while (!asked.empty());

  std::vector<Quote> quotes(problems.size());
  for (std::size_t n = 0; n < problems.size(); ++n) {
    quotes[n].greeks[Greeks::price] = std::numeric_limits<double>::quiet_NaN();
    if (searches[n] && (searches[n]->status() != QuoteStatus::ok || problems[n].price_only)) continue;
    asked.push_back(problems[n]);
    askers.push_back(n);
    if (searches[n]) asked.back().market.assets[0].volatility = searches[n]->volatility();
  }
  std::vector<Quote> answers = price_together(context, asked, keep_surfaces, progress);
  for (std::size_t n = 0; n < answers.size(); ++n) quotes[askers[n]] = std::move(answers[n]);
  for (std::size_t n = 0; n < problems.size(); ++n) {
    if (!searches[n]) continue;
    quotes[n].status = searches[n]->status();
    quotes[n].greeks[Greeks::implied_volatility] = searches[n]->volatility();
  }
  return quotes;
}

}  // namespace

std::vector<Quote> price(Context& context, std::span<const Problem> problems, bool keep_surfaces,
                         const Progress& progress) {
  const auto timing = context.timers().time(Phase::assembly);
  std::vector<Quote> quotes;
  quotes.reserve(problems.size());
  const Progress of_part = [&](std::size_t done) {
    if (progress) progress(quotes.size() + done);
  };
  while (quotes.size() < problems.size()) {
    const auto part =
        problems.subspan(quotes.size(), std::min(most_jobs(context), problems.size() - quotes.size()));
    const bool has_quotes =
        std::ranges::any_of(part, [](const Problem& problem) { return problem.quote.has_value(); });
    std::ranges::move((has_quotes ? imply_and_price : price_together)(context, part, keep_surfaces, of_part),
                      std::back_inserter(quotes));
  }
  return quotes;
}

}  // namespace heptad::option
