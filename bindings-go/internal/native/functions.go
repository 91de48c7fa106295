package native

import (
	"context"
	"errors"
	"reflect"
	"sync/atomic"

	"webhooks-cc/go/internal/wire"
)

// functions are the user's callbacks, by the numbers that stand for them in JSON.
type functions map[uint64]reflect.Value

var (
	lastNumber  atomic.Uint64
	contextType = reflect.TypeFor[context.Context]()
	errorType   = reflect.TypeFor[error]()
)

func (f functions) add(function reflect.Value) uint64 {
	number := lastNumber.Add(1)
	f[number] = function
	return number
}

// run calls a function that may take a context and one argument, and may return a value and an
// error. It returns the value as JSON.
func (f functions) run(ctx context.Context, number uint64, argument []byte) ([]byte, error) {
	function, ok := f[number]
	if !ok {
		return nil, errors.New("it is unknown to this call")
	}
	arguments := make([]reflect.Value, function.Type().NumIn())
	for i := range arguments {
		parameter := reflect.New(function.Type().In(i))
		if arguments[i] = parameter.Elem(); arguments[i].Type() == contextType {
			arguments[i].Set(reflect.ValueOf(ctx))
		} else if err := wire.Adopt(argument, parameter.Interface()); err != nil {
			return nil, err
		}
	}
	var value any
	for _, result := range function.Call(arguments) {
		if result.Type() != errorType {
			value = result.Interface()
		} else if !result.IsNil() {
			return nil, result.Interface().(error)
		}
	}
	return wire.Marshal(value)
}
