// Package job runs one engine task in the background for a caller that polls
// and owns all large buffers. It is the C library without the cgo layer.
package job

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"psaa/goengine"
)

// Wait returns these errors for a job that has not ended.
var (
	ErrRunning     = errors.New("the job is running")
	ErrNeedsBuffer = errors.New("the job needs a matrix")
)

// State is the progress of a job.
type State struct {
	Stage       string
	Done, Total int
	Request     BufferRequest // zero unless the job is waiting for a buffer
}

// Job collects options and inputs, then runs one task. It is safe for concurrent use.
type Job struct {
	ctx     context.Context
	cancel  context.CancelFunc
	buffers *bufferExchange
	done    chan struct{} // closed when the task has returned

	mutex     sync.Mutex
	isStarted bool
	state     State

	// The task owns these from Start until done is closed.
	inputs  inputs
	results results
	err     error
}

// task holds the arguments of a task function.
type task struct {
	inputs   *inputs
	results  *results
	buffers  *bufferExchange
	progress goengine.Progress
}

type taskFunc func(context.Context, task) error

// New creates a job. The caller must close it.
func New() *Job {
	j := &Job{buffers: newBufferExchange(), done: make(chan struct{}), inputs: inputs{options: map[string][]string{}}}
	j.ctx, j.cancel = context.WithCancel(context.Background())
	return j
}

// SetOption appends value to the values of the option name.
func (j *Job) SetOption(name, value string) error {
	return j.runBeforeStart(func() error {
		j.inputs.options[name] = append(j.inputs.options[name], value)
		return nil
	})
}

// PutColumn adds a column to an input table.
func (j *Job) PutColumn(column Column) error {
	return j.runBeforeStart(func() error { return j.inputs.addColumn(column) })
}

// SetBuffer passes a caller-owned matrix, in advance or on request.
func (j *Job) SetBuffer(name string, matrix Matrix) error { return j.buffers.set(name, matrix) }

// Start runs the task name in the background.
func (j *Job) Start(name string) error {
	run := tasks[name]
	if run == nil {
		return newRequestError("there is no task %q; the tasks are %s", name, strings.Join(slices.Sorted(maps.Keys(tasks)), ", "))
	}
	return j.startTask(run)
}

func (j *Job) startTask(run taskFunc) error {
	return j.runBeforeStart(func() error {
		j.isStarted = true
		completion := goengine.Go(func() error { return run(j.ctx, task{&j.inputs, &j.results, j.buffers, j.setProgress}) })
		go func() {
			if j.err = <-completion; j.err != nil {
				j.results = getErrorResults(j.err)
			}
			close(j.done)
		}()
		return nil
	})
}

func (j *Job) runBeforeStart(action func() error) error {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.isStarted {
		return newRequestError("the job has already been started; create a new one")
	}
	return action()
}

// Wait returns the task's error once it has ended, ErrNeedsBuffer while it waits for a buffer,
// or ErrRunning after timeout. A negative timeout means none.
func (j *Job) Wait(timeout time.Duration) (State, error) {
	if _, isStarted := j.getState(); !isStarted {
		return State{}, newRequestError("the job has not been started")
	}
	var expired <-chan time.Time
	if timeout >= 0 {
		expired = time.After(timeout)
	}
	for isExpired := false; ; {
		request, changed := j.buffers.getRequest()
		isDone := j.isDone()
		state, _ := j.getState()
		switch {
		case isDone:
			return state, j.err
		case request != BufferRequest{} && j.ctx.Err() == nil:
			state.Request = request
			return state, ErrNeedsBuffer
		case isExpired:
			return state, ErrRunning
		}
		select {
		case <-changed:
		case <-j.done:
		case <-expired:
			isExpired = true
		}
	}
}

func (j *Job) isDone() bool {
	select {
	case <-j.done:
		return true
	default:
		return false
	}
}

func (j *Job) getState() (state State, isStarted bool) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return j.state, j.isStarted
}

func (j *Job) setProgress(stage string, done, total int) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.state = State{Stage: stage, Done: done, Total: total}
}

// GetResults returns the columns of the task's tables, or nil while it is running.
func (j *Job) GetResults() []Column {
	if !j.isDone() {
		return nil
	}
	return j.results.columns
}

// Cancel requests that the task stop.
func (j *Job) Cancel() { j.cancel() }

// Close cancels the task and waits for it to return. No buffer is accessed afterwards.
func (j *Job) Close() {
	j.cancel()
	if _, isStarted := j.getState(); isStarted {
		<-j.done
	}
}

func newRequestError(format string, arguments ...any) error {
	return fmt.Errorf("%w: %w", goengine.ErrOption, fmt.Errorf(format, arguments...))
}
