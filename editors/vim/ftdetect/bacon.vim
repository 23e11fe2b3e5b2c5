" Vim would take a .bc file for the calculator's.
autocmd BufRead,BufNewFile *.bc,*.bch,*.bcn set filetype=bacon
